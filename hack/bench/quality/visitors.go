package main

import (
	"context"
	"fmt"
	"slices"
)

// maxVisitors are scored at most.
const maxVisitors = 3000

// visit holds the questions of some users whom training lacks, with 1, 3 and all of their events.
type visit struct {
	name      string
	train     file
	questions [3][]question
	// test, unless empty, makes evaluate ask the questions with all events.
	test file
}

func (v *visit) ask(column int, history, future []event) {
	v.questions[column] = add(v.questions[column], question{History: history, N: 10, past: history}, future)
}

// visitors compares the lists of users whom the model has never seen with the most popular items.
func visitors(ctx context.Context) error {
	header("data | visitors | 1 event | 3 | all | `evaluate`, all")
	for _, d := range slices.DeleteFunc(slices.Clone(dataSets), dataSet.skipped) {
		all, err := d.read(d.path)
		if err != nil {
			return err
		}
		visits := []visit{heldOut(all)}
		if d.time > 0 && !d.madeUpTimes {
			visits = append(visits, latecomers(all))
		}
		for _, v := range visits {
			if err := v.run(ctx, d); err != nil {
				return err
			}
		}
	}
	return nil
}

func (v visit) run(ctx context.Context, d dataSet) error {
	m, err := d.build(ctx, v.train, *extra)
	if err != nil {
		return err
	}
	name, popularity := d.name()+", "+v.name, v.train.popularity()
	row, agreement := fmt.Sprintf("| %s | %d |", name, len(v.questions[0])), ""
	var served []float64
	for column, questions := range v.questions {
		lists, err := m.answer(ctx, questions)
		if err != nil {
			return err
		}
		served = score("ndcg", questions, lists)
		popular := score("ndcg", questions, popularity.answer(questions))
		noise := standardError(served, popular)
		row += fmt.Sprintf(" %.3f / %.3f ± %.3f |", mean(served), mean(popular), noise)
		require(mean(served) >= mean(popular)-2*noise, "%s: below popularity with %s", name, []string{"1 event", "3 events", "all events"}[column])
	}
	if len(v.test.events) > 0 {
		evaluated, err := m.evaluate(ctx, v.test, "")
		if err != nil {
			return err
		}
		agreement = agree(name, evaluated["ndcg@10"], mean(served))
	}
	fmt.Printf("%s %s |\n", row, agreement)
	return nil
}

// heldOut keeps a quarter of the users out of training. Each sends events in a
// random order and with no times, and is scored on a random fifth.
func heldOut(all file) visit {
	v, histories, held := visit{name: "held out"}, all.histories(), map[string]bool{}
	for _, h := range histories[:min(len(histories)/4, maxVisitors)] {
		held[h[0].user] = true
		for i := range h {
			h[i].Time = 0
		}
		shuffle(h, len(held))
		hidden := (len(h) + 4) / 5
		if sent := h[hidden:]; len(sent) > 0 {
			for column, events := range []int{1, 3, len(sent)} {
				v.ask(column, sent[:min(events, len(sent))], h[:hidden])
			}
		}
	}
	v.train = all.where(func(e event) bool { return !held[e.user] })
	return v
}

// latecomers cuts the data where the last fifth of the users begin. Their first 1 or 3
// events predict all the others, and all but their last basket predict that.
func latecomers(all file) visit {
	v, histories := visit{name: "after a date"}, all.histories()
	var starts []float64
	for _, h := range histories {
		starts = append(starts, h[0].Time)
	}
	slices.Sort(starts)
	cut := starts[len(starts)*4/5]
	v.train, v.test.header = all.where(func(e event) bool { return e.Time < cut }), all.header
	for _, h := range slices.DeleteFunc(histories, func(h []event) bool { return h[0].Time < cut }) {
		v.test.events = append(v.test.events, h...)
		lastBasket := slices.IndexFunc(h, func(e event) bool { return e.Time == h[len(h)-1].Time })
		for column, events := range []int{1, 3, lastBasket} {
			if events > 0 && events < len(h) {
				v.ask(column, h[:events], h[events:])
			}
		}
	}
	return v
}
