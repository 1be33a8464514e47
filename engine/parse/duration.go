package parse

import (
	"regexp"
	"strconv"
)

const day = 24 * 60 * 60

var (
	durationPart = regexp.MustCompile(`(\d+(?:\.\d+)?)([smhdwy])`)
	unitSeconds  = map[string]float64{"s": 1, "m": 60, "h": 3600, "d": day, "w": 7 * day, "y": 365 * day}
)

// Seconds reads a duration such as "90d" or "1h30m". The empty one is 0.
// Unlike time.ParseDuration, it knows days, weeks and years.
func Seconds(duration string) (seconds float64, ok bool) {
	matched := 0
	for _, part := range durationPart.FindAllStringSubmatch(duration, -1) {
		count, err := strconv.ParseFloat(part[1], 64)
		if err != nil {
			return 0, false
		}
		seconds += count * unitSeconds[part[2]]
		matched += len(part[0])
	}
	return seconds, matched == len(duration)
}
