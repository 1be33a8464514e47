package server

import (
	"cmp"
	"errors"
	"math/bits"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/go-faster/jx"

	"kindred.dev/kindred/engine/matrix"
)

// The arms. With no canary, the one revision is the pinned arm.
const (
	pinnedArm = "pinned"
	canaryArm = "canary"
)

// SetCanary answers Options.CanaryPercent of the users from a snapshot, which the server then owns. Nil ends the canary.
func (s *Server) SetCanary(next *Snapshot) { s.replace(&s.canary, canaryArm, next) }

// bucketOf places a user in one of 100 buckets, of which the canary answers the lowest. The salt gives
// each experiment other users. An id's last digits take Fibonacci hashing, which spreads consecutive
// numbers more evenly than chance would.
func bucketOf(salt, id string) int {
	const (
		goldenRatio = 0x9E3779B97F4A7C15
		maxDigits   = 4
	)
	id = matrix.Undotted(id)
	stem := id[:max(len(strings.TrimRight(id, "0123456789")), len(id)-maxDigits)]
	number, _ := strconv.ParseUint("0"+id[len(stem):], 10, 64) // these are digits
	bucket, _ := bits.Mul64(xxhash.Sum64String(salt+"/"+stem)+number*goldenRatio, 100)
	return int(bucket)
}

// chooseArm moves the call to the canary if it belongs there. How other parameters are read depends on the
// revision, so a first pass reads only those that choose it. The second pass reports any mistake.
func (c *call) chooseArm(route *route, body []byte) {
	canary := acquire(&c.canary)
	if canary == nil {
		return
	}
	unread := c.request
	c.choosingArm = true
	_ = c.parseParameters(route, body)
	if strings.HasPrefix(route.path, "/v1/users/") {
		c.user = c.ids[0]
	}
	arm, key := c.arm, cmp.Or(c.user, c.key)
	c.request = unread

	unused := canary
	if arm == canaryArm || arm == "" && key != "" && bucketOf(c.manifest.Revision, key) < c.CanaryPercent {
		unused = c.Snapshot
		c.use(canary)
	}
	unused.release()
}

func choosesArm(name string) bool {
	return name == "arm" || name == "key" || name == "user" || name == "id"
}

var skippedParameter = parameter{
	text: func(*call, string) error { return nil },
	json: func(_ *call, d *jx.Decoder) error { return d.Skip() },
}

func armParameter() parameter {
	set := func(c *call, arm string) error {
		if c.arm = arm; arm != pinnedArm && arm != canaryArm {
			return errors.New("must be pinned or canary")
		}
		return nil
	}
	return parameter{text: set, json: func(c *call, d *jx.Decoder) error {
		arm, _ := d.Str() // any other type is refused as no arm
		return set(c, arm)
	}}
}

// eachArm visits the snapshots that a write must reach.
func (c *call) eachArm(visit func(*Snapshot)) {
	for _, snapshot := range []*Snapshot{acquire(&c.current), acquire(&c.canary)} {
		if snapshot != nil {
			visit(snapshot)
			snapshot.release()
		}
	}
}

// canaryCard is the canary's part of /v1/model.
type canaryCard struct {
	Revision string `json:"revision"`
	Percent  int    `json:"percent"`
}

func (s *Server) describeCanary() *canaryCard {
	canary := s.canary.Load()
	if canary == nil {
		return nil
	}
	return &canaryCard{canary.manifest.Revision, s.CanaryPercent}
}
