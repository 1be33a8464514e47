package plugin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kindred.dev/kindred/api/client"
)

// query holds the flags of the command of that name.
type query struct {
	client.Request
	item, search      string
	history           []string
	trending, repeats bool
}

func (a *app) queryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "query NAME",
		Short: "Ask the model for a list",
		Long:  "Query forwards a port to a serving pod, and asks it with the model's token. With no flag, it lists the popular items.",
		Example: `  kubectl kindred query movies --user 196 --explain
  kubectl kindred query movies --history 50 --history 181 --filter genre:Comedy
  kubectl kindred query movies --item 50 --arm canary`,
		Args: oneModel,
	}
	q, flags := &query{}, cmd.Flags()
	flags.StringVar(&q.User, "user", "", "recommend for the user of this `id`")
	flags.StringArrayVar(&q.history, "history", nil, "recommend for a history with the item of this `id`; repeat it, oldest first")
	flags.StringVar(&q.item, "item", "", "list the items that are related to the one of this `id`")
	flags.StringVar(&q.By, "by", "", "the `relation` for --item: together, next or alike")
	flags.StringVar(&q.search, "search", "", "list the items whose id or title holds these `words`")
	flags.BoolVar(&q.trending, "trending", false, "list the trending items")
	flags.IntVar(&q.N, "limit", 10, "the `number` of results")
	flags.StringArrayVar(&q.Filter, "filter", nil, "a `condition` on the catalogue, such as genre:Comedy")
	flags.StringArrayVar(&q.Exclude, "exclude", nil, "leave out the item of this `id`")
	flags.StringSliceVar(&q.Fields, "fields", nil, "the catalogue's `fields` to show, or * (default: the title)")
	flags.BoolVar(&q.repeats, "repeats", false, "also list what is in the history")
	flags.BoolVar(&q.Explain, "explain", false, "say why each item is listed")
	flags.StringVar((*string)(&q.Arm), "arm", "", "the `arm` of a canary that should answer: pinned or canary")
	flags.StringVar(&q.Key, "key", "", "`text` that chooses the arm where there is no user")
	cmd.MarkFlagsMutuallyExclusive("user", "item", "search")
	cmd.MarkFlagsMutuallyExclusive("history", "item", "search", "trending")
	complete(cmd, "by", choices("together", "next", "alike"))
	complete(cmd, "arm", choices(string(client.Pinned), string(client.Canary)))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t, err := a.forward(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		defer t.close()
		list, err := q.ask(cmd.Context(), t.Client)
		if err != nil {
			return err
		}
		return a.print(list, func() { a.printList(list, q.Explain) })
	}
	return cmd
}

func (q *query) ask(ctx context.Context, api client.Client) (client.List, error) {
	r := q.Request
	if r.Fields == nil {
		r.Fields = []string{"*"} // The title cannot be asked for by name where there is none.
	}
	if q.repeats {
		r.Repeats = &q.repeats
	}
	for _, item := range q.history {
		r.History = append(r.History, client.Interaction{Item: item})
	}
	var list client.List
	var err error
	switch {
	case q.item != "":
		list, err = api.SimilarItems(ctx, q.item, r)
	case q.search != "":
		list, err = api.Search(ctx, q.search, r)
	case q.trending:
		list, err = api.Trending(ctx, r)
	case r.User != "" || r.History != nil:
		list, err = api.Recommend(ctx, r)
	default:
		list, err = api.Popular(ctx, r)
	}
	if q.Fields == nil {
		for i := range list.Items {
			list.Items[i].Attributes = nil
		}
	}
	return list, err
}

func (a *app) printList(list client.List, explain bool) {
	a.note("Revision %s answers.", list.Revision)
	var attributes []string
	titled := false
	for _, result := range list.Items {
		titled = titled || result.Title != ""
		for name := range result.Attributes {
			attributes = append(attributes, name)
		}
	}
	slices.Sort(attributes)
	attributes = slices.Compact(attributes)

	rows := [][]string{{"ID", "SCORE", "SOURCE"}}
	for _, result := range list.Items {
		rows = append(rows, []string{result.ID, fmt.Sprintf("%.4g", result.Score), result.Source})
	}
	addColumn := func(heading string, cell func(client.Result) string) {
		rows[0] = append(rows[0], strings.ToUpper(heading))
		for i, result := range list.Items {
			rows[i+1] = append(rows[i+1], cmp.Or(cell(result), absent))
		}
	}
	if titled {
		addColumn("title", func(r client.Result) string { return r.Title })
	}
	for _, name := range attributes {
		addColumn(name, func(r client.Result) string { return strings.Join(r.Attributes[name], "|") })
	}
	if explain {
		addColumn("because of", because)
	}
	a.table(rows)
}

func because(r client.Result) string {
	var items []string
	for _, reason := range cmp.Or(r.Explanation, &client.Explanation{}).Because {
		items = append(items, cmp.Or(reason.Title, reason.ID))
	}
	return strings.Join(items, "; ")
}
