package main

import (
	"context"
	"fmt"
	"math"
	"strings"
	"syscall"
	"time"

	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/quality"
	"kindred.dev/kindred/engine/similarity"
)

// qualityColumns are dense and sparse, explicit and implicit data. Where all
// users would take minutes, a sample is scored.
var qualityColumns = []struct {
	name, path, metric string
	users              int
}{
	{"100K", "ml-100k/u.data", quality.NDCG, 0},
	{"FilmTrust", "filmtrust/ratings.txt", quality.NDCG, 0},
	{"Retail", "online-retail/online-retail.csv.gz", quality.NDCG, 0},
	{"Last.fm", "lastfm/user_artists.dat", quality.NDCG, 0},
	{"Books", "amazon-book/pairs.tsv", quality.NDCG, 5000},
	{"100K RMSE", "ml-100k/u.data", quality.RMSE, 0},
	{"FilmTrust RMSE", "filmtrust/ratings.txt", quality.RMSE, 0},
	{"Jester RMSE", "jester/jester5k.csv", quality.RMSE, 300},
}

const costData = "ml-1m/ratings.dat"

// contender is a row of the table. A figure is NaN where the measure refuses the data.
type contender struct {
	name     string
	settings model.Settings
	figures  []float64
}

func contenders(mode matrix.Mode) []contender {
	tuned := similarity.Config{Name: "gravity", Params: map[string]string{"massExponent": "0.1", "distanceExponent": "8"}}
	all := []contender{{name: "`gravity` 0.1, 8", settings: model.Settings{Mode: mode, Ranking: model.SumRanking, Similarity: tuned}}}
	for _, name := range similarity.Names() {
		all = append(all, contender{name: "`" + name + "`", settings: model.Settings{Mode: mode, Ranking: model.SumRanking, Similarity: similarity.Config{Name: name}}})
	}
	return all
}

// compareMeasures prints a Markdown table of every measure's quality and cost in a mode.
func (b *bench) compareMeasures(ctx context.Context, mode matrix.Mode) error {
	if err := (model.Settings{Mode: mode}).Validate(); err != nil {
		return err
	}
	rows, baseline, header := contenders(mode), contender{name: "*popularity*"}, "| measure |"
	for _, column := range qualityColumns {
		s, err := b.split(ctx, column.path, "", evaluate.Options{Metrics: []string{column.metric}, Users: column.users, RelevantFrom: new(0.0)})
		if err != nil {
			return err
		}
		baselines, err := s.Baselines(ctx)
		if err != nil {
			return err
		}
		name := baselines.Headline()
		header, baseline.figures = header+" "+column.name+" |", append(baseline.figures, baselines.Popularity[name])
		for i := range rows {
			figure := math.NaN()
			if trials, err := s.Compare(ctx, []model.Settings{rows[i].settings}, 0); err == nil {
				figure = trials[0].Metrics[name]
			} else if !fault.IsInput(err) {
				return err
			}
			rows[i].figures = append(rows[i].figures, figure)
		}
	}
	r, err := b.load(ctx, costData)
	if err != nil {
		return err
	}
	fmt.Printf("\nIn %s mode:\n\n%s cost |\n|---|%s\n", mode, header, strings.Repeat("--:|", len(qualityColumns)+1))
	rivals := append([]contender{baseline}, rows...)
	fmt.Println(baseline.cells(rivals), "|")
	for _, row := range rows {
		cost, err := relativeCost(ctx, r.Interactions, row.settings)
		if err != nil {
			return err
		}
		fmt.Printf("%s %.*f |\n", row.cells(rivals), max(0, 1-int(math.Log10(cost))), cost)
	}
	return nil
}

// cells prints the figures, in bold where no rival's looks better.
func (c contender) cells(rivals []contender) string {
	text := "| " + c.name + " |"
	for i, figure := range c.figures {
		format := " **%.3f** |"
		for _, rival := range rivals {
			if quality.Better(qualityColumns[i].metric, math.Round(1000*rival.figures[i]), math.Round(1000*figure)) {
				format = " %.3f |"
			}
		}
		if math.IsNaN(figure) {
			text += " – |"
		} else {
			text += fmt.Sprintf(format, figure)
		}
	}
	return text
}

// relativeCost is the processor time of a table as a multiple of cosine's, each
// the least of up to five runs in turn.
func relativeCost(ctx context.Context, r *matrix.Interactions, settings model.Settings) (float64, error) {
	least, began := [2]time.Duration{time.Hour, time.Hour}, processorTime()
	for run := 0; run < 5 && processorTime()-began < 2*time.Second; run++ {
		for i, settings := range []model.Settings{settings, {Mode: settings.Mode, Ranking: model.SumRanking}} {
			start := processorTime()
			if _, err := model.Train(ctx, r, settings, model.Options{}); err != nil {
				return 0, err
			}
			least[i] = min(least[i], processorTime()-start)
		}
	}
	return float64(least[0]) / float64(least[1]), nil
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
