// Package export writes a model's neighbours, or its users' recommendations,
// as a file that a warehouse can load.
package export

import (
	"cmp"
	"context"
	"io"
	"slices"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/progress"
	"kindred.dev/kindred/engine/recommend"
)

// row is one place in the list of an owner, who is a user or an item. Rank counts from 1.
type row struct {
	recommend.Result
	owner string
	rank  int32
}

// Check refuses options that do not suit a model, which need not be trained yet.
func Check(m *model.Model, o Options) error {
	if err := o.Validate(); err != nil {
		return err
	}
	if o.Kind == Neighbours && m.Settings.Mode == matrix.UserMode && o.usesCatalog() {
		return fault.New(fault.InvalidSettings, "this model's neighbours are users, so no field, filter, cap or boost applies to their export")
	}
	r := recommend.New(m)
	_, fieldsErr := r.Fields(o.Fields)
	_, listErr := r.Popular(recommend.Nobody(), o.list(1))
	return cmp.Or(fieldsErr, listErr)
}

// Write streams an export of m, which is the named revision, to w. Lists are in id order, each best first.
func Write(ctx context.Context, w io.Writer, m *model.Model, revision string, o Options) error {
	if err := Check(m, o); err != nil {
		return err
	}
	o = o.WithDefaults()
	r, each := recommend.New(m), eachRecommendation
	if o.Kind == Neighbours {
		r, each = recommend.NewUnguarded(m), eachNeighbour // the file is the table, of rare items too
	}
	fields, err := r.Fields(o.Fields)
	if err != nil {
		return err
	}
	return encode(w, o.Format, columnsOf(m, o.Kind, revision, fields), func(write func(*row) error) error {
		var current row
		return each(ctx, r, o, func(owner string, results []recommend.Result) error {
			for i, result := range results {
				current = row{result, owner, int32(i + 1)}
				if err := write(&current); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

type listVisitor func(owner string, results []recommend.Result) error

func eachRecommendation(ctx context.Context, r *recommend.Recommender, o Options, visit listVisitor) error {
	if o.Users == nil {
		users := r.Model().Interactions.Users
		return r.All(ctx, o.list(0), func(user int32, results []recommend.Result) error { return visit(users.At(user), results) })
	}
	ids := slices.Compact(slices.Sorted(slices.Values(o.Users)))
	userAt := func(i int32) recommend.User {
		user, _ := r.FindUser(ids[i])
		return user
	}
	return r.Each(ctx, len(ids), userAt, o.list(0), func(i int32, results []recommend.Result) error { return visit(ids[i], results) })
}

// eachNeighbour visits each row of the model's table.
func eachNeighbour(ctx context.Context, r *recommend.Recommender, o Options, visit listVisitor) (err error) {
	m := r.Model()
	ids, list := m.Interactions.RowIDs(m.Settings.Mode), o.list(model.MaxK)
	step := progress.Start(ctx, "neighbours", int64(ids.Len()))
	defer step.Done()
	// Opening a list takes time for every id, which a plain copy of the table need not spend.
	plain := len(o.Filter)+len(o.Cap)+len(o.Boost)+len(o.Exclude) == 0 && o.Only == nil
	var results []recommend.Result
	for i := range int32(ids.Len()) {
		nearest := m.Table.Row(i)
		if results = results[:0]; plain || nearest.Len() == 0 {
			for e, neighbour := range nearest.Index[:min(nearest.Len(), list.N)] {
				results = append(results, recommend.Result{Index: neighbour, Score: nearest.Values[e]})
			}
		} else if results, err = r.Similar(m.Settings.Mode, i, list); err != nil {
			return err
		}
		if err := cmp.Or(visit(ids.At(i), results), ctx.Err()); err != nil {
			return err
		}
		step.Add(1)
	}
	return nil
}
