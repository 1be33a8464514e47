package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// learned is the settings of config/samples/learned.yaml.
	learned = "--weights learned --k 200 --values binary --param lambda=100 --param dropout=1 --param damping=0.5"
	// byGravity is the gravity paper's measure, ranked by sum.
	byGravity = "--similarity gravity --mode user --ranking sum"
	topRated  = "evaluate --protocol top-rated --at 20 --metrics precision --similarity tfidf --k 50 --ranking sum"
)

// command runs a line on a data set, and on its test set if it has one.
func (d dataSet) command(ctx context.Context, line string) (result, error) {
	args := []string{filepath.Join(data, d.path)}
	if d.test != "" {
		args = append(args, "--test", filepath.Join(data, d.test))
	}
	return kindred(ctx, line, args...)
}

// tuning compares the default with other settings and with tune's choice, as the command scores them.
func tuning(ctx context.Context) error {
	header("data | popularity | `--ranking sum` | with learned weights | the default | `tune` | its CPU-seconds | its choice")
	for _, d := range slices.DeleteFunc([]dataSet{topN, retail}, dataSet.skipped) {
		var r result
		row := ""
		for _, line := range []string{"evaluate --metrics ndcg --ranking sum", "evaluate --metrics ndcg --ranking sum " + learned, "evaluate --metrics ndcg", "tune"} {
			var err error
			if r, err = d.command(ctx, line); err != nil {
				return err
			}
			row += fmt.Sprintf(" %.4f |", r.Metrics["ndcg@10"])
		}
		fmt.Printf("| %s | %.4f |%s %.0f | %s |\n", d.name(), r.Popularity["ndcg@10"], row, r.seconds, r.Spec)
	}
	ease := exec.CommandContext(ctx, cmp.Or(os.Getenv("PYTHON"), "python3"), "hack/bench/quality/ease.py", filepath.Join(data, topN.path), filepath.Join(data, topN.test))
	ease.Stderr = os.Stderr
	figure, err := ease.Output()
	if err != nil {
		return fmt.Errorf("%s: %w", ease, err)
	}
	fmt.Printf("\nEASE has %.6s on %s.\n", figure, topN.name())

	const surprise = 0.9359 // of its KNNBaseline
	r, err := dataSet{path: "ml-100k/u1.base", test: "ml-100k/u1.test"}.command(ctx, "tune --metric rmse")
	if err != nil {
		return err
	}
	fmt.Printf("Tuned for it, the RMSE on u1 is %.4f, with %s.\n", r.Metrics["rmse"], r.Spec)
	require(r.Metrics["rmse"] < surprise, "the RMSE on u1 is not below %v", surprise)
	return nil
}

// gravity compares the gravity paper's measure with others, and measures what the paper left
// as future work: its exponents learned, rating values counted, and users with few events.
func gravity(ctx context.Context) error {
	header("data | command | figure | popularity | spec")
	for _, c := range []struct {
		dataSet
		line, metric string
		least        float64
	}{
		{ml100K, topRated, "precision@20", 2.5 * 0.122}, // times the paper's best
		{ml1M, topRated, "precision@20", 6.5 * 0.042},
		{topN, "evaluate " + byGravity, "ndcg@10", 0},
		{topN, "tune " + byGravity, "ndcg@10", 0.295},
	} {
		r, err := c.command(ctx, c.line)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | `%s` | %.4f | %.4f | %s |\n", c.name(), c.line, r.Metrics[c.metric], r.Popularity[c.metric], r.Spec)
		require(r.Metrics[c.metric] >= c.least, "%s on %s is under %.3f", c.line, c.name(), c.least)
	}

	all, err := ml1M.read(ml1M.path)
	if err != nil {
		return err
	}
	v := heldOut(all)
	header("held-out visitors to " + ml1M.name() + " | 1 event | 3 | all")
	const exponents = byGravity + " --param massExponent=-0.1 --param distanceExponent=16"
	for _, flags := range []string{byGravity, exponents, exponents + " --param agreement=true", "--mode user --ranking sum", "--ranking sum"} {
		m, err := ml1M.build(ctx, v.train, flags)
		if err != nil {
			return err
		}
		cells := []string{"`" + flags + "`"}
		for _, questions := range v.questions {
			lists, err := m.answer(ctx, questions)
			if err != nil {
				return err
			}
			cells = append(cells, fmt.Sprintf("%.3f", mean(score("ndcg", questions, lists))))
		}
		fmt.Printf("| %s |\n", strings.Join(cells, " | "))
	}
	return nil
}
