package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// plot is a titled figure: line charts, or bars.
type plot struct {
	Title, Hint string
	// Charts has one chart, or small multiples with the same axes.
	Charts []*chart
	Bars   []bar
}

// label names a model or a baseline. Style holds its CSS classes.
type label struct {
	Name, Style string
	Best        bool
}

type point struct{ x, y float64 }

type series struct {
	// Labels has several entries where lines are equal, and none for a line that needs no name.
	Labels []label
	Style  string
	// marked draws a dot at each point, with a ring if its value is best.
	marked bool
	points []point
}

// axis maps values to the share of its length at which they lie.
type axis struct {
	title    string
	ticks    []float64
	decimals int
	share    func(value float64) float64
}

// inset keeps the ends of an axis clear of the chart's edges.
func inset(share float64) float64 { return 0.04 + 0.92*share }

// leastRange is ten times the last decimal of a figure. To zoom further would show only rounding.
const leastRange = 1e-3

// linearAxis spans a range, and marks the round numbers in it.
func linearAxis(low, high float64) axis {
	if least := max(leastRange, 1e-6*high); high-low < least {
		low = max(0, (low+high-least)/2)
		high = low + least
	}
	rawStep := (high - low) / 6
	step := math.Pow(10, math.Floor(math.Log10(rawStep)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step*factor >= rawStep {
			step *= factor
			break
		}
	}
	a := axis{
		decimals: max(0, -int(math.Floor(math.Log10(step)+1e-9))),
		share:    func(value float64) float64 { return inset((value - low) / (high - low)) },
	}
	for i := math.Floor(low / step); i*step <= high+step*1e-6; i++ {
		if a.share(i*step) >= 0 {
			a.ticks = append(a.ticks, i*step)
		}
	}
	return a
}

// logAxis spans rising values, and marks those that are at least gap of its length apart.
func logAxis(title string, values []float64, gap float64) axis {
	low, high := values[0], values[len(values)-1]
	a := axis{title: title, ticks: []float64{low}}
	a.share = func(value float64) float64 { return inset(math.Log(value/low) / cmp.Or(math.Log(high/low), 1)) }
	for _, value := range values {
		if a.share(value)-a.share(a.ticks[len(a.ticks)-1]) > gap {
			a.ticks = append(a.ticks, value)
		}
	}
	return a
}

// chart has its positions in per cent of the plotting area, from the top left. The page stretches
// the lines to any width and sets the text beside them, so that text keeps its size on a phone.
type chart struct {
	XTitle         string
	XTicks, YTicks []mark
	Lines          []line
	// Named holds the lines with labels, in the order of their right ends.
	Named []line
}

type mark struct {
	X, Y float64
	Text string
	Best bool
}

type line struct {
	series
	Path string
	Dots []mark
	// End is the height of the line's right end, and LabelAt that of its label.
	End, LabelAt float64
}

// newChart draws lines, and rings the points whose value is best.
func newChart(x, y axis, all []series, best float64) *chart {
	c := &chart{XTitle: x.title}
	left := func(value float64) float64 { return percent(x.share(value)) }
	top := func(value float64) float64 { return percent(1 - y.share(value)) }
	for _, tick := range x.ticks {
		c.XTicks = append(c.XTicks, mark{X: left(tick), Text: numbers.Sprintf("%.*f", x.decimals, tick)})
	}
	for _, tick := range y.ticks {
		c.YTicks = append(c.YTicks, mark{Y: top(tick), Text: numbers.Sprintf("%.*f", y.decimals, tick)})
	}
	for _, s := range all {
		l, steps := line{series: s}, []string{}
		for _, p := range s.points {
			steps, l.End = append(steps, fmt.Sprint(left(p.x), top(p.y))), top(p.y)
			if s.marked {
				l.Dots = append(l.Dots, mark{left(p.x), top(p.y), fmt.Sprintf("%s %v: %s", x.title, p.x, figure(p.y)), p.y == best})
			}
		}
		l.Path = "M" + strings.Join(steps, "L")
		if c.Lines = append(c.Lines, l); len(s.Labels) > 0 {
			c.Named = append(c.Named, l)
		}
	}
	slices.SortStableFunc(c.Named, func(a, b line) int { return cmp.Compare(a.End, b.End) })
	// Labels get rows of equal height, so they cannot overlap however they wrap.
	for i := range c.Named {
		c.Named[i].LabelAt = percent((float64(i) + 0.5) / float64(len(c.Named)))
	}
	return c
}

func percent(share float64) float64 { return math.Round(1000*share) / 10 }
