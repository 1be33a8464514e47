package main

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// task is a test of a model, and a row of the table for each of its targets.
type task struct {
	name      string
	questions []question
	targets   []target
	// rule gives the baseline's lists.
	rule weights
	// test and flags make evaluate ask the same questions, unless test is empty.
	test  file
	flags string
}

// target is the least figure on a metric, and the least ratio to the baseline.
type target struct {
	metric        string
	figure, ratio float64
}

// next measures how well the default predicts what users did next.
func next(ctx context.Context) error {
	header("data and task | lists | metric | served | `evaluate` | baseline | ratio | build's CPU-seconds")
	for _, c := range []struct {
		dataSet
		split func(train, test file) (file, []task)
	}{
		{diginetica, nextClick(target{"hitrate", 0.542, 0}, target{"mrr", 0.184, 0})},
		{yoochoose, nextClick(target{"hitrate", 0.68, 0}, target{"mrr", 0.365, 0})},
		{beauty, testSet(0.063)},
		{beauty, unsold(0.068)},
		{retail, nextOrders(time.November)},
		{retail, nextOrders(time.June)},
		{topN, testSet(0.339)},
	} {
		if c.skipped() {
			continue
		}
		var test file
		train, err := c.read(c.path)
		if err == nil && c.test != "" {
			test, err = c.read(c.test)
		}
		if err != nil {
			return err
		}
		train, tasks := c.split(train, test)
		m, err := c.build(ctx, train, *extra)
		if err != nil {
			return err
		}
		for _, t := range tasks {
			if err := t.run(ctx, c.name()+t.name, m); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t task) run(ctx context.Context, name string, m model) error {
	var evaluated map[string]float64
	lists, err := m.answer(ctx, t.questions)
	if err == nil && len(t.test.events) > 0 {
		evaluated, err = m.evaluate(ctx, t.test, t.flags)
	}
	if err != nil {
		return err
	}
	for _, want := range t.targets {
		metric, agreement := fmt.Sprintf("%s@%d", want.metric, t.questions[0].N), ""
		served, baseline := mean(score(want.metric, t.questions, lists)), mean(score(want.metric, t.questions, t.rule.answer(t.questions)))
		if evaluated != nil {
			agreement = agree(name, evaluated[metric], served)
		}
		fmt.Printf("| %s | %d | %s | %.4f | %s | %.4f | %.2f | %.0f |\n", name, len(lists), metric, served, agreement, baseline, served/baseline, m.seconds)
		least := max(want.figure, want.ratio*baseline)
		require(served >= least, "%s: %s is %.4f, under %.4f", name, metric, served, least)
	}
	return nil
}

// nextClick has every prefix of a test session predict its next event. As in the published
// results, repeats are allowed, and items that training lacks are left out.
func nextClick(targets ...target) func(train, test file) (file, []task) {
	return func(train, test file) (file, []task) {
		t := task{name: ", next click", targets: targets, rule: train.popularity(), test: test, flags: "--protocol next-item --repeats --at 20"}
		for _, session := range test.where(func(e event) bool { return t.rule[e.Item] > 0 }).histories() {
			for i := 1; i < len(session); i++ {
				t.questions = add(t.questions, question{History: session[:i], N: 20, Repeats: true, past: session[:i]}, session[i:i+1])
			}
		}
		return train, []task{t}
	}
}

// ofUsers asks, as q does, for the list of each user who is both in train and in test.
func ofUsers(train, test file, q question) (questions []question) {
	pasts := train.byUser()
	for _, future := range test.histories() {
		if q.User, q.past = future[0].user, pasts[future[0].user]; q.past != nil {
			questions = add(questions, q, future)
		}
	}
	return questions
}

// testSet has each user's list find their items in the test file.
func testSet(least float64) func(train, test file) (file, []task) {
	return func(train, test file) (file, []task) {
		return train, []task{{questions: ofUsers(train, test, question{N: 10}), targets: []target{{"ndcg", least, 0}}, rule: train.popularity(), test: test}}
	}
}

// unsold takes a tenth of the items out of training, and ranks them among themselves.
// The baseline is one arbitrary order.
func unsold(least float64) func(train, test file) (file, []task) {
	return func(train, test file) (file, []task) {
		items := file{events: slices.Concat(train.events, test.events)}.popularity().ranked()
		shuffle(items, 0)
		items, order := items[:len(items)/10], weights{}
		for i, item := range items {
			order[item] = float64(1 + i)
		}
		train, test = train.where(func(e event) bool { return order[e.Item] == 0 }), test.where(func(e event) bool { return order[e.Item] > 0 })
		questions := ofUsers(train, test, question{N: 10, Only: items})
		return train, []task{{name: ", unsold items", questions: questions, targets: []target{{"ndcg", least, 0}}, rule: order}}
	}
}

// nextOrders cuts a shop's data at the start of a month of 2011, and scores what
// its known customers bought in the next 28 days.
func nextOrders(month time.Month) func(all, _ file) (file, []task) {
	return func(all, _ file) (file, []task) {
		cut := float64(time.Date(2011, month, 1, 0, 0, 0, 0, time.UTC).Unix())
		train := all.where(func(e event) bool { return e.Time < cut })
		known, trend := train.byUser(), train.trend(cut)
		test := all.where(func(e event) bool { return e.Time >= cut && e.Time < cut+28*day && e.liked && known[e.user] != nil })
		return train, []task{
			{fmt.Sprintf(", %s, new to the customer", month), ofUsers(train, test, question{N: 10}), []target{{"ndcg", 0, 1.7}}, trend, test, ""},
			{fmt.Sprintf(", %s, with repeats", month), ofUsers(train, test, question{N: 10, Repeats: true}), []target{{"ndcg", 0, 1}}, trend, test, "--repeats"},
		}
	}
}
