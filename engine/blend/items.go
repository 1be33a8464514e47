package blend

import (
	"math"

	"kindred.dev/kindred/engine/events"
)

// The features of an item. Each is near 0 for a typical one.
const (
	// itemUsers is the logarithm of the users who liked the item, less the mean of that over all likes.
	itemUsers = iota
	// itemUsersSquared lets the effect of popularity bend.
	itemUsersSquared
	// itemUnsold is 1 if nobody has liked the item. Its popularity is then that of one like.
	itemUnsold
	// itemApproval is the logarithm of the share of its users who liked it.
	itemApproval
	// itemRepeats is the logarithm of its events for each user.
	itemRepeats
	// itemTrend starts a feature for each of trendHalfLives: the logarithm of the item's
	// recent users, over the number that its popularity would lead one to expect.
	itemTrend
	itemFeatures = itemTrend + len(trendHalfLives)
)

// trendHalfLives are in days. They cover a news site as well as a library of films.
var trendHalfLives = [...]float64{1, 7, 45, 365}

const day = 24 * 60 * 60 * events.Second

// ItemFeatures describes an item as a candidate.
type ItemFeatures [itemFeatures]float32

// itemCounts is what an item's features are made from.
type itemCounts struct {
	// users liked the item, raters liked or disliked it, and events counts its likes.
	users, raters, events int64
	// trend counts users, each halved for every half-life since their last like, in units of 1/trendUnit.
	trend [len(trendHalfLives)]int64
}

// trendUnit makes trends whole numbers, so that the order of their terms cannot show.
const trendUnit = 1 << 20

func (c *itemCounts) add(other *itemCounts) {
	c.users, c.raters, c.events = c.users+other.users, c.raters+other.raters, c.events+other.events
	for i := range c.trend {
		c.trend[i] += other.trend[i]
	}
}

// decays holds trendUnit × 2^−h for h from 0 to 20, in steps of 1/decaySteps.
var decays = func() (table [20 * decaySteps]int32) {
	for i := range table {
		table[i] = int32(trendUnit * math.Exp2(-float64(i)/decaySteps))
	}
	return table
}()

const decaySteps = 64

// addTrend counts a like of some age, in microseconds.
func (c *itemCounts) addTrend(age int64) {
	steps := float64(max(0, age)) * (decaySteps / float64(day))
	for i, halfLife := range &trendHalfLives {
		if at := steps / halfLife; at < float64(len(decays)) {
			c.trend[i] += int64(decays[int(at)])
		}
	}
}

// describeItems gives features that mean the same in a sample of the users as in all of them.
func describeItems(counts []itemCounts) []ItemFeatures {
	// smoothing is a pseudo-count, so that one user's events move no feature far.
	const smoothing = 0.5
	var total itemCounts
	var typical float64
	for i := range counts {
		total.add(&counts[i])
		typical += float64(float64(counts[i].users) * math.Log(float64(counts[i].users)+smoothing))
	}
	typical /= float64(max(1, total.users))
	items := make([]ItemFeatures, len(counts))
	for i, c := range counts {
		f, users := &items[i], float64(c.users)
		f[itemUsers] = float32(math.Log(max(1, users)+smoothing) - typical)
		f[itemUsersSquared] = f[itemUsers] * f[itemUsers] / 8
		f[itemUnsold] = float32(1 - min(1, c.users))
		f[itemApproval] = log32((users + smoothing/4) / (float64(c.raters) + smoothing/4))
		f[itemRepeats] = log32((float64(c.events) + 4*smoothing) / (users + 4*smoothing))
		for t, recent := range c.trend {
			expected := users * float64(total.trend[t]) / float64(max(1, total.users))
			f[itemTrend+t] = log32((float64(recent)/trendUnit + smoothing) / (expected/trendUnit + smoothing))
		}
	}
	return items
}
