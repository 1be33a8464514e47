package report

import (
	"fmt"
	"math"
	"strings"
)

// The size of a chart's plotting area. page.html puts the margins around it.
const chartWidth, chartHeight = 400, 220

// plot is a titled figure: a line chart, or bars.
type plot struct {
	Title, Hint string
	Chart       *chart
	Bars        []bar
}

type bar struct {
	Name, Style    string
	Value, Percent float64
}

const baselineStyle = "baseline"

// style returns the CSS classes of the i-th line: a colour, and then dashes too.
func style(i int) string { return fmt.Sprintf("c%d d%d", i%8, i/8%4) }

type point struct{ x, y float64 }

type series struct {
	Name, Style    string
	Marked, Filled bool
	points         []point
}

// axis maps values to the share of its length at which they lie.
type axis struct {
	Title    string
	ticks    []float64
	decimals int
	share    func(value float64) float64
}

// linearAxis covers a range with about five round steps.
func linearAxis(low, high float64) axis {
	if high-low < 1e-3 {
		high = low + 1e-3
	}
	rawStep := (high - low) / 5
	step := math.Pow(10, math.Floor(math.Log10(rawStep)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step*factor >= rawStep {
			step *= factor
			break
		}
	}
	first, last := math.Floor(low/step), math.Ceil(high/step)
	a := axis{
		decimals: max(0, -int(math.Floor(math.Log10(step)+1e-9))),
		share:    func(value float64) float64 { return (value/step - first) / (last - first) },
	}
	for i := first; i <= last; i++ {
		a.ticks = append(a.ticks, i*step)
	}
	return a
}

// logAxis spans two or more rising values, and marks those that have room for a label.
func logAxis(title string, values []float64) axis {
	low, high := values[0], values[len(values)-1]
	a := axis{Title: title, ticks: []float64{low}}
	a.share = func(value float64) float64 { return 0.03 + 0.94*math.Log(value/low)/math.Log(high/low) }
	for _, value := range values {
		if a.share(value)-a.share(a.ticks[len(a.ticks)-1]) > 0.065 {
			a.ticks = append(a.ticks, value)
		}
	}
	return a
}

// chart is lines and axes in the coordinates of the SVG.
type chart struct {
	Width, Height  int
	XTitle         string
	XTicks, YTicks []mark
	Lines          []line
}

type mark struct {
	X, Y float64
	Text string
}

type line struct {
	series
	Path string
	Dots []mark
}

func newChart(x, y axis, all []series) *chart {
	c := &chart{Width: chartWidth, Height: chartHeight, XTitle: x.Title}
	left := func(value float64) float64 { return round(chartWidth * x.share(value)) }
	top := func(value float64) float64 { return round(chartHeight * (1 - y.share(value))) }
	for _, tick := range x.ticks {
		c.XTicks = append(c.XTicks, mark{X: left(tick), Text: numbers.Sprintf("%.*f", x.decimals, tick)})
	}
	for _, tick := range y.ticks {
		c.YTicks = append(c.YTicks, mark{Y: top(tick), Text: numbers.Sprintf("%.*f", y.decimals, tick)})
	}
	for _, s := range all {
		l, steps := line{series: s}, []string{}
		for _, p := range s.points {
			steps = append(steps, fmt.Sprint(left(p.x), top(p.y)))
			if s.Marked {
				l.Dots = append(l.Dots, mark{left(p.x), top(p.y), fmt.Sprintf("%s, %s %v: %s", s.Name, x.Title, p.x, figure(p.y))})
			}
		}
		if l.Path = "M" + strings.Join(steps, "L"); s.Filled {
			l.Path += fmt.Sprintf("V%dH%vZ", chartHeight, left(s.points[0].x))
		}
		c.Lines = append(c.Lines, l)
	}
	return c
}

func round(coordinate float64) float64 { return math.Round(10*coordinate) / 10 }
