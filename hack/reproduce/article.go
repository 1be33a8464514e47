package main

import (
	"context"
	"fmt"

	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/predict"
	"kindred.dev/kindred/engine/quality"
	"kindred.dev/kindred/engine/similarity"
)

// articleCells are the empty cells of the article's example, filled in each mode.
var articleCells = []struct {
	user, item string
	want       [2]float64
}{
	{"u0", "i2", [2]float64{4.1556, 4.1500}}, {"u1", "i1", [2]float64{3.2294, 4.4000}},
	{"u2", "i1", [2]float64{2.3290, 1.4000}}, {"u3", "i2", [2]float64{-0.5025, -0.8500}},
	{"u3", "i4", [2]float64{2.9005, 3.7800}}, {"u4", "i1", [2]float64{1.1667, 0.7495}},
	{"u4", "i2", [2]float64{0.7199, 0.5548}}, {"u4", "i4", [2]float64{4.0560, 3.9143}},
	{"u5", "i0", [2]float64{1.6769, 2.3082}}, {"u5", "i3", [2]float64{2.0903, 3.5114}},
	{"u5", "i4", [2]float64{3.0903, 3.3986}}, {"u6", "i0", [2]float64{2.6990, 1.0788}},
	{"u6", "i1", [2]float64{3.3785, -0.2500}},
}

var modes = []matrix.Mode{matrix.UserMode, matrix.ItemMode}

// articles returns the article's recommender.
func articles(mode matrix.Mode, k int) model.Settings {
	return model.Settings{
		Mode: mode, Ranking: model.SumRanking, Similarity: similarity.Config{Name: "centered-cosine"},
		Predictor: model.Predictor{Method: model.CenteredMethod, K: k},
	}.WithDefaults()
}

func (b *bench) articlePredictions(ctx context.Context) error {
	r, err := b.load(ctx, "article-example.csv")
	if err != nil {
		return err
	}
	var pairs []predict.Pair
	for _, cell := range articleCells {
		pairs = append(pairs, predict.Pair{User: predict.Index(r.Interactions.Users, cell.user), Item: predict.Index(r.Interactions.Items, cell.item)})
	}
	var predictions [2][]predict.Prediction
	for i, mode := range modes {
		m, err := model.Train(ctx, r.Interactions, articles(mode, 2), model.Options{})
		if err != nil {
			return err
		}
		if predictions[i], err = predict.New(m).Pairs(ctx, pairs); err != nil {
			return err
		}
	}
	b.printf("\nThe article's predictions, to four decimals\n\nuser\titem\tuser mode: expected\tKindred\titem mode: expected\tKindred\n")
	for row, cell := range articleCells {
		b.printf("%s\t%s", cell.user, cell.item)
		for i, want := range cell.want {
			b.printf("\t%.4f\t%s", want, b.near(predictions[i][row].Raw, want, 0.00005))
		}
		b.printf("\n")
	}
	return nil
}

// splits checks the figures that come from a published split.
func (b *bench) splits(ctx context.Context) error {
	b.printf("\nPublished splits\n\nmodel\tsplit\tmetric\texpected\tKindred\n")
	surprise := model.Settings{Ranking: model.SumRanking, Similarity: similarity.Config{Name: "pearson-baseline"}}
	for _, c := range []struct {
		name, split     string
		settings        model.Settings
		metric          string
		want, tolerance float64
	}{
		{"the article, user mode", "ml-100k/ub", articles(matrix.UserMode, 30), quality.RMSE, 0.9737, 0.001},
		{"the article, item mode", "ml-100k/ub", articles(matrix.ItemMode, 30), quality.RMSE, 0.9547, 0.001},
		{"Surprise's KNNBaseline", "ml-100k/u1", surprise, quality.RMSE, 0.9359, 0.002},
		{"Surprise's KNNBaseline", "ml-100k/u1", surprise, quality.MAE, 0.7343, 0.002},
	} {
		trials, err := b.evaluate(ctx, c.split+".base", c.split+".test", evaluate.Options{Metrics: []string{c.metric}}, c.settings)
		if err != nil {
			return err
		}
		b.printf("%s\t%s\t%s\t%.4f ± %v\t%s\n", c.name, c.split, c.metric, c.want, c.tolerance, b.near(trials[0].Metrics[c.metric], c.want, c.tolerance))
	}
	trials, err := b.evaluate(ctx, "ml-1m-topn/train.tsv", "ml-1m-topn/test.tsv", evaluate.Options{}, model.Settings{Ranking: model.SumRanking})
	if err != nil {
		return err
	}
	const metric, least, popular = "ndcg@10", 0.295, 0.162
	got := trials[0].Metrics[metric]
	b.printf("ranking sum\tml-1m-topn\t%s\t%v or more\t%s\n", metric, least, fmt.Sprintf("%.4f%s", got, b.check(got >= least)))
	b.printf("most popular items\tml-1m-topn\t%s\t%v ± 0.001\t%s\n", metric, popular, b.near(trials[0].Popularity[metric], popular, 0.001))
	return nil
}
