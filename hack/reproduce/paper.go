package main

import (
	"bytes"
	"context"
	"os"
	"path/filepath"

	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/quality"
	"kindred.dev/kindred/engine/report"
	"kindred.dev/kindred/engine/similarity"
)

// figures are a precision and a recall.
type figures [2]float64

// table4Row has the figures of gravity, Jaccard and Pearson at one list length.
// The paper does not say how it orders tied ratings, which moves its figures, so
// Kindred is held to those of a separate NumPy implementation of the protocol.
// The fourth expected figure, also from NumPy, is for cosine ranked by sum.
type table4Row struct {
	length, users   int
	paper, expected []figures
}

var movieLens = []struct {
	name, path string
	k          int
	rows       []table4Row
}{
	{"MovieLens 100K", "ml-100k/u.data", 100, []table4Row{
		{20, 556, []figures{{.122, .159}, {.081, .119}, {.055, .065}}, []figures{{.127, .162}, {.060, .073}, {.054, .063}, {.318, .418}}},
		{30, 434, []figures{{.146, .200}, {.109, .158}, {.084, .109}}, []figures{{.156, .211}, {.094, .123}, {.083, .108}, {.344, .463}}},
		{40, 369, []figures{{.161, .235}, {.133, .196}, {.101, .142}}, []figures{{.170, .244}, {.120, .168}, {.104, .142}, {.352, .503}}},
	}},
	{"MovieLens 1M", "ml-1m/ratings.dat", 200, []table4Row{
		{20, 3785, []figures{{.042, .050}, {.022, .025}, {.008, .009}}, []figures{{.051, .059}, {.031, .033}, {.013, .014}, {.298, .351}}},
		{30, 3227, []figures{{.069, .084}, {.046, .057}, {.023, .025}}, []figures{{.081, .098}, {.053, .061}, {.024, .026}, {.318, .390}}},
		{40, 2805, []figures{{.090, .117}, {.066, .085}, {.035, .040}}, []figures{{.101, .130}, {.071, .088}, {.037, .042}, {.327, .419}}},
	}},
}

const table4Tolerance = 0.006

// papers returns the paper's recommender with a measure.
func papers(measure string, k int) model.Settings {
	return model.Settings{
		Mode: matrix.UserMode, Similarity: similarity.Config{Name: measure}, K: k,
		Ranking: model.PredictionRanking, Predictor: model.Predictor{Method: model.MeanMethod},
	}
}

func (b *bench) table4(ctx context.Context) error {
	b.printf("The paper's Table 4: precision / recall, each within %v of expected\n\n", table4Tolerance)
	b.printf("data\tN\tusers\tmeasure\tranking\tpaper\texpected\tKindred\n")
	for _, set := range movieLens {
		bySum := papers("cosine", set.k)
		bySum.Ranking = model.SumRanking
		for _, row := range set.rows {
			trials, err := b.evaluate(ctx, set.path, "", evaluate.Options{Protocol: evaluate.TopRated, At: []int{row.length}},
				papers("gravity", set.k), papers("jaccard", set.k), papers("pearson-corated", set.k), bySum)
			if err != nil {
				return err
			}
			for i, trial := range trials {
				b.printCell(set.name, row, i, trial)
			}
		}
	}
	return nil
}

func (b *bench) printCell(name string, row table4Row, i int, trial evaluate.Trial) {
	b.printf("%s\t%d\t%d%s\t%s\t%s\t", name, row.length, trial.Users, b.check(trial.Users == row.users), trial.Settings.Similarity.Name, trial.Settings.Ranking)
	if i < len(row.paper) {
		b.printf("%.3f / %.3f", row.paper[i][0], row.paper[i][1])
	}
	want := row.expected[i]
	b.printf("\t%.3f / %.3f\t%s / %s\n", want[0], want[1],
		b.near(trial.Metrics[quality.Name(quality.Precision, row.length)], want[0], table4Tolerance),
		b.near(trial.Metrics[quality.Name(quality.Recall, row.length)], want[1], table4Tolerance))
}

func (b *bench) figure7(ctx context.Context, path string) error {
	b.printf("\nThe paper's Figure 7: RMSE against k, drawn in %s\n\n", path)
	b.printf("data\tk\tall pairs: gravity\tpearson-corated\tsupported pairs: gravity\tpearson-corated\n")
	var grid []model.Settings
	for _, k := range []int{10, 20, 50, 100, 150, 200, 300, 500} {
		grid = append(grid, papers("gravity", k), papers("pearson-corated", k))
	}
	var sections []report.Section
	for _, set := range movieLens {
		trials, err := b.evaluate(ctx, set.path, "", evaluate.Options{Metrics: []string{quality.RMSE, quality.SupportedRMSE}}, grid...)
		if err != nil {
			return err
		}
		for i := 0; i < len(trials); i += 2 {
			gravity, pearson := trials[i].Metrics, trials[i+1].Metrics
			b.printf("%s\t%d\t%.4f\t%.4f\t%.4f\t%.4f\n", set.name, grid[i].K,
				gravity[quality.RMSE], pearson[quality.RMSE], gravity[quality.SupportedRMSE], pearson[quality.SupportedRMSE])
		}
		sections = append(sections, report.Section{Name: set.name, Interactions: b.read[set.path].Interactions, Trials: trials})
	}
	var page bytes.Buffer
	if err := report.Write(&page, sections...); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, page.Bytes(), 0o644)
}
