package progress

import (
	"fmt"
	"regexp"
	"strconv"
	"time"
)

// Line is what a log says of a step. kubectl kindred reads it back from a build's log.
type Line struct {
	Step string
	// Percent is the share done, or Unknown.
	Percent int
	Ended   bool
	Elapsed time.Duration
}

// Unknown is the Percent of a step with no total.
const Unknown = -1

func (l Line) String() string {
	state := strconv.Itoa(l.Percent) + "%"
	if l.Ended {
		state = "ended"
	} else if l.Percent == Unknown {
		state = "running"
	}
	return fmt.Sprintf("%s: %s after %s", l.Step, state, l.Elapsed.Round(time.Second))
}

var linePattern = regexp.MustCompile(`^(.+): (?:(\d{1,3})%|running|(ended)) after (\S+)$`)

// ParseLine reads what String wrote.
func ParseLine(text string) (Line, bool) {
	match := linePattern.FindStringSubmatch(text)
	if match == nil {
		return Line{}, false
	}
	line := Line{Step: match[1], Percent: Unknown, Ended: match[3] != ""}
	if percent, err := strconv.Atoi(match[2]); err == nil {
		line.Percent = min(percent, 100)
	}
	var err error
	line.Elapsed, err = time.ParseDuration(match[4])
	return line, err == nil
}
