package cli

import (
	"reflect"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"kindred.dev/kindred/engine/pipeline"
)

func TestFlagsMeanWhatAManifestDoes(t *testing.T) {
	resolve := func(line string) pipeline.Options {
		cmd := &cobra.Command{}
		flags := new(app).addModelFlags(cmd)
		if err := cmd.ParseFlags(strings.Fields(line)); err != nil {
			t.Fatal(err)
		}
		o, err := flags.options(cmd.Flags().Args())
		if err != nil {
			t.Fatal(err)
		}
		return pipeline.Options{Data: o.Data, Catalog: o.Catalog, Settings: o.Settings, MaxWork: o.MaxWork}
	}
	got, want := resolve(`s3://data/events/ --columns user=who,item=what,value=3,time=when,event=kind --delimiter ; --header
		--encoding windows-1252 --quotes double --decimal comma --date-order dmy --ids text --max-bad-rows 2 --ready-marker done
		--exclude postage,17 --exclude-users tester --window 90d --event-weights view=1,buy=4.5 --half-life 30d --duplicates sum
		--min-value 0.1 --max-items-per-user 1000 --min-items-per-user 1 --min-users-per-item 1 --values log --scale 0:100
		--catalog s3://data/items.csv --catalog-columns item=sku,title=name --catalog-attributes colour --catalog-delimiter ,
		--catalog-header --catalog-encoding utf-8 --catalog-quotes double --catalog-separator /
		--mode item --similarity cosine --k 20 --param shrinkage=10 --param lambda=50.5 --weights learned --ranking sum
		--predictor centered --predictor-k 30 --max-work 3600`), resolve("-f testdata/v1alpha1.yaml")
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestEveryCommandHasHelp(t *testing.T) {
	root := new(app).rootCommand()
	for _, cmd := range new(app).commands() {
		if !cmd.Hidden && (cmd.Short == "" || cmd.Example == "") {
			t.Errorf("%s lacks a summary or examples", cmd.Name())
		}
	}
	// Each example must at least parse.
	for _, cmd := range append(root.Commands(), root) {
		for line := range strings.Lines(strings.ReplaceAll(cmd.Example, "\\\n", "")) {
			_, arguments, _ := strings.Cut(line, "kindred ")
			arguments, _, _ = strings.Cut(arguments, " | ")
			arguments, _, _ = strings.Cut(arguments, " > ")
			named, rest, err := new(app).rootCommand().Find(strings.Fields(arguments))
			if err == nil {
				err = named.ParseFlags(rest)
			}
			if err != nil {
				t.Errorf("%s: %v", line, err)
			}
		}
	}
}
