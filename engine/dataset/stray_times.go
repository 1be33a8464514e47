package dataset

import (
	"slices"
	"time"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/parse"
)

const (
	// lastDay is in 2090, counted from 1970.
	lastDay = 120 * 365
	// graceDays is how far past the bulk of the rows a time may lie.
	graceDays = 7
	// rateDays is the period over which the usual number of rows a day is measured.
	rateDays = 90
	// sparseRatio is how many times sparser than usual stray times are.
	sparseRatio = 30
)

// dayCounts is a histogram of the rows' days. The last bin takes all later days too.
type dayCounts [lastDay + 1]int64

// maxStrayTimes is the number of rows that may have a wrong clock: 5%, or more in a small file.
func maxStrayTimes(rows int64) int64 { return max(rows/20, min(10, rows/4)) }

// plausible returns the range of the stamps that belong with the bulk of the rows.
// It does not consult the clock, so that a build does not depend on the day it runs.
func (c *dayCounts) plausible() extent {
	var days []int
	var rows, in1970 int64
	for d, count := range c {
		if count > 0 {
			days, rows = append(days, d), rows+count
		}
		if d < 365 {
			in1970 = rows
		}
	}
	first, last := 0, -1
	if in1970 > 0 && 2*in1970 < rows {
		first = 365 // a clock that was never set
	}
	if far := c[lastDay]; far > 0 && 2*far < rows {
		days, last = days[:len(days)-1], lastDay-1
	}
	var later int64
	for i := len(days) - 1; i > 0; i-- {
		if later += c[days[i]]; later > maxStrayTimes(rows) {
			break
		}
		if c.isCliff(days[:i], days[i:]) {
			last = days[i-1] + graceDays
		}
	}
	bulk := extent{stampOf(int64(first)*day, 0), 1<<64 - 1}
	if last >= 0 && last < lastDay {
		bulk.hi = stampOf(int64(last+1)*day, 0) - 1
	}
	return bulk
}

// isCliff reports whether the rows of the later days, however far one looks, are
// far sparser than those of the days before.
func (c *dayCounts) isCliff(before, later []int) bool {
	end := before[len(before)-1]
	start, _ := slices.BinarySearch(before, end-rateDays)
	var counts []int64
	for _, d := range before[start:] {
		counts = append(counts, c[d])
	}
	// A day or two on which a history was imported must not set the rate.
	slices.Sort(counts)
	ceiling, rate := int64(20), 0.0
	if len(counts) > 2 {
		ceiling = max(ceiling, counts[len(counts)-3])
	}
	for _, count := range counts {
		rate += float64(min(count, ceiling)) / float64(max(graceDays, end-before[start]+1))
	}
	rows := 0.0
	for _, d := range later {
		if rows += float64(c[d]); sparseRatio*rows > rate*float64(d-end) {
			return false
		}
	}
	return true
}

// clearStrayTimes takes the time off each row that lies apart from the bulk.
func (l *loaded) clearStrayTimes() {
	bulk := l.days.plausible()
	if l.stamps.hi == 0 || l.stamps.within(bulk) {
		return
	}
	w := worker{findings: l.newFindings()}
	for i, b := range l.blocks {
		for role := range w.cells {
			w.cells[role] = b.unpack(role, w.cells[role])
		}
		before := l.strayTimes
		for row, stamp := range w.cells[timeRole] {
			if stamp != 0 && !(extent{stamp, stamp}).within(bulk) {
				w.cells[timeRole][row] = 0
				l.strayTimes++
			}
		}
		if w.surveyTimes(); l.strayTimes > before {
			memory.Free(b.data)
			l.blocks[i] = newBlock(b.order, &w.cells, &w.space)
		}
	}
	l.stamps, l.fractions = w.stamps, w.fractions
}

// checkTimes refuses times that cannot serve dataset.window and dataset.halfLife.
func (l *loaded) checkTimes() error {
	const need = "dataset.window and dataset.halfLife need"
	o, rows := l.options, l.kept()
	window, _ := seconds("window", o.Window) // Validate has passed both
	halfLife, _ := seconds("halfLife", o.HalfLife)
	switch newest := float64(l.stamps.hi >> stampBits); {
	case window == 0 && halfLife == 0:
	case l.undated == rows || l.undated > max(1, maxStrayTimes(rows), o.MaxBadRows):
		return fault.New(fault.InvalidData, "%s is no time, which %s, and %s in all have none; choose another column with dataset.columns.time, or raise dataset.maxBadRows to take them for the oldest",
			l.firstUndated.text, need, Count(l.undated, "row"))
	case newest < min(max(window, halfLife), firstLikelySecond):
		return l.layout.invalid("the times in column %s reach only %.0f, so they are neither dates nor Unix times, which %s; choose another column with dataset.columns.time",
			l.layout.label(timeRole), newest, need)
	}
	return nil
}

// checkYearFirst refuses dates such as 24-01-31 that were read as the 24th of January 2031.
// Read so, they span many years but only a few days of the month.
func (l *loaded) checkYearFirst() error {
	const fewDays, manyYears = 5, 5
	var daysOfMonth extent
	for d, count := range l.days {
		if count > 0 {
			dayOfMonth := uint64(time.Unix(int64(d)*day, 0).UTC().Day())
			daysOfMonth.add(extent{dayOfMonth, dayOfMonth})
		}
	}
	if daysOfMonth.hi-daysOfMonth.lo > fewDays || daysOfMonth.hi == 31 || timeOf(l.stamps.hi).Year()-timeOf(l.stamps.lo).Year() < manyYears {
		return nil
	}
	return fault.New(fault.InvalidData, "%s could give the year or the day first; write the years with four digits, or set dataset.dateOrder to dmy", l.firstHints[parse.DayFirst].text)
}
