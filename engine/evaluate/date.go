package evaluate

import (
	"fmt"
	"slices"
	"time"

	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/model"
)

const (
	// A model is scored on no more than horizon after its data, since a served one is
	// rebuilt sooner than that, unless this leaves fewer than enoughUsers to score.
	horizon     = 28 * 24 * 60 * 60 * events.Second
	enoughUsers = 500
)

// cutOrHoldOut splits at one date for everyone or, if that leaves nobody to score, user by user.
// Fraction, unless 0, is the share of the events that come after the cut-off.
func (d *splitter) cutOrHoldOut(fraction float64) error {
	o, name := d.options, "split=date"
	var cuts []int64
	switch times := sampleTimes(d.data); {
	case o.From != "":
		from, _ := parseFrom(o.From) // Validate has passed it
		cuts, name = []int64{from.UnixMicro()}, name+" from="+from.Format(time.RFC3339Nano)
	case fraction > 0:
		cuts, name = []int64{startOfLatest(times, fraction)}, name+fmt.Sprintf(" fraction=%v", fraction)
	default:
		tenth := startOfLatest(times, 0.1)
		cuts = slices.Compact([]int64{max(tenth, d.data.Rules.Newest-horizon), tenth, startOfLatest(times, 0.2)})
	}
	var best *caseMaker
	for _, cut := range cuts {
		train, c := d.cutAt(cut)
		if best == nil || c.users > best.users {
			best, d.train = c, train
			d.split = &Split{options: o, protocol: o.describe(name), from: time.UnixMicro(cut).UTC(), rounds: []round{c.round}}
		}
		if c.full() || c.users >= enoughUsers {
			break
		}
	}
	if best.users > 0 {
		return nil
	}
	from, fallback := d.split.from.Format(time.RFC3339), Random
	if o.Protocol == NextItem {
		fallback = Time
	}
	if err := d.holdOut(fallback); err != nil {
		return err
	}
	d.split.Notes = append(d.split.Notes, fmt.Sprintf("a cut-off at %s leaves no user to score, so the %s split is used in its place", from, fallback))
	return nil
}

// cutAt returns the events before a time, and the cases of those from it on.
func (d *splitter) cutAt(cut int64) (*events.Log, *caseMaker) {
	log := d.data.Log
	train := log.Before(cut)
	c := newCaseMaker(d.data, train, d.options)
	if cut <= d.data.Rules.Oldest {
		return train, c
	}
	for _, user := range d.users {
		if c.full() {
			break
		}
		h, past := log.History(user), train.History(user)
		if past.Len() == 0 {
			user = visitor
		}
		c.add(user, past, h.Slice(past.Len(), h.Len()))
	}
	return train, c
}

// isBaskets reports whether under a twentieth of the users with several events have them at different
// times, as where orders stand for users. A date divides hardly any of those.
func isBaskets(log *events.Log) bool {
	several, spread := 0, 0
	for user := range int32(log.Users()) {
		if times := log.History(user).Times; len(times) > 1 {
			if several++; times[0] < times[len(times)-1] {
				spread++
			}
		}
	}
	return 20*spread < several
}

// sampleTimes returns the times of a systematic sample of the events that count, in order.
func sampleTimes(data *model.Model) (times []int64) {
	const samples = 1 << 16
	step, at, start := 1+data.Log.Len()/samples, 0, max(1, data.Rules.WindowStart())
	for user := range int32(data.Log.Users()) {
		h := data.Log.History(user)
		for ; at < h.Len(); at += step {
			if h.Times[at] >= start && h.Times[at] <= data.Rules.Newest {
				times = append(times, h.Times[at])
			}
		}
		at -= h.Len()
	}
	times = append(times, data.Rules.Newest)
	slices.Sort(times)
	return times
}

// startOfLatest returns the whole second from which a share of the times are.
func startOfLatest(times []int64, share float64) int64 {
	start := times[int((1-share)*float64(len(times)-1))]
	return start - start%events.Second
}

// parseFrom reads a cut-off. One without a zone is in UTC, as a data set's times are.
func parseFrom(text string) (time.Time, error) {
	for _, layout := range []string{time.DateOnly, time.RFC3339, time.DateTime} {
		if from, err := time.Parse(layout, text); err == nil {
			return from.UTC(), nil
		}
	}
	return time.Time{}, invalid("evaluation.from (--from) is %q; write a date such as 2024-01-31, or a time such as 2024-01-31T12:00:00Z", text)
}
