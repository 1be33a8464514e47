package cli

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"kindred.dev/kindred/engine/recommend"
)

// listFlags shape the lists of recommend, similar and export.
type listFlags struct {
	recommend.Options
	fields []string
}

func addListFlags(cmd *cobra.Command, n int, usage string) *listFlags {
	f, flags := &listFlags{}, cmd.Flags()
	flags.IntVarP(&f.N, "n", "n", n, usage)
	flags.StringArrayVar(&f.Exclude, "exclude", nil, "`ids` to leave out, with commas between")
	flags.StringArrayVar(&f.Only, "only", nil, "leave out all but these `ids`")
	flags.StringArrayVar(&f.Filter, "filter", nil, "`condition` on the catalogue, such as 'genre:Comedy|Drama' or 'price<20'; may be repeated")
	flags.StringArrayVar(&f.Cap, "cap", nil, "most results that may share a value, as `field:count`")
	flags.StringArrayVar(&f.Boost, "boost", nil, "multiply scores, as `condition^factor`")
	flags.StringArrayVar(&f.fields, "fields", nil, "catalogue `fields` to add, with commas between, or '*' for all")
	return f
}

func (f *listFlags) addOffsetFlag(cmd *cobra.Command) {
	cmd.Flags().IntVar(&f.Offset, "offset", 0, "`number` of results to skip")
}

// addPersonalFlags adds the flags that only recommendations have.
func (f *listFlags) addPersonalFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.Repeats, "repeats", false, "also list what is already in the history")
	flags.BoolVar(&f.NoFallback, "no-fallback", false, "do not fill the list with popular items")
	flags.IntVar(&f.New, "new", 0, "`number` of places to keep for items with few or no users")
}

func (f *listFlags) fieldNames() []string {
	return splitEach(f.fields, func(list string) []string { return strings.FieldsFunc(list, func(r rune) bool { return r == ',' }) })
}

// options returns the flags' values, with their lists of ids cut by split.
func (f *listFlags) options(split func(string) []string) recommend.Options {
	o := f.Options
	o.Exclude, o.Only = splitEach(o.Exclude, split), splitEach(o.Only, split)
	return o
}

// asFlag names a wrong option as the command line does.
func asFlag(err error) error {
	if option, ok := errors.AsType[*recommend.OptionError](err); ok {
		return invalid("--%s: %s", strings.Replace(option.Name, "minDeviation", "min-deviation", 1), option.Problem)
	}
	return err
}

// splitEach reads what is not one id as any other flag's list, or by split alone
// if an id holds a bare quote. It is nil only if lists is.
func splitEach(lists []string, split func(string) []string) []string {
	all := lists[:0:0]
	for _, list := range lists {
		ids := split(list)
		if entries, err := listEntries(list); len(ids) > 1 && err == nil {
			ids = slices.DeleteFunc(entries, func(id string) bool { return id == "" })
		}
		all = append(all, ids...)
	}
	return all
}

func showScore(score float32) string { return strconv.FormatFloat(float64(score), 'g', 6, 32) }
