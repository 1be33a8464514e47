// Package slots limits how many models build, or are upgraded, at once, fairly between namespaces.
package slots

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"
)

// Pool hands out slots. A free one goes to an urgent model, then to the namespace that holds the fewest, then to the one
// whose last grant is longest ago, and within a namespace to the model that asked first.
type Pool struct {
	limit, perNamespace int
	notify              func(types.NamespacedName)

	mu      sync.Mutex
	holders map[types.NamespacedName]bool
	waiting []types.NamespacedName
	urgent  map[types.NamespacedName]bool
	// lastGrant numbers each namespace's latest grant, until the pool falls idle.
	lastGrant map[string]int
	grants    int
	// front holds the first models that wait, in the order of their turns. It is kept only if moved is set.
	front []types.NamespacedName
	moved func(types.NamespacedName)
}

// New returns a pool of limit slots, of which a namespace may hold perNamespace; 0 means no limit. It
// calls notify, which must not block or use the pool, when a waiting model is given a slot.
func New(limit, perNamespace int, notify func(types.NamespacedName)) *Pool {
	return &Pool{
		limit: cmp.Or(limit, math.MaxInt), perNamespace: cmp.Or(perNamespace, math.MaxInt), notify: notify,
		holders: map[types.NamespacedName]bool{}, urgent: map[types.NamespacedName]bool{}, lastGrant: map[string]int{},
	}
}

// Acquire reports whether the model holds a slot. If not, it now waits for one.
func (p *Pool) Acquire(model types.NamespacedName, urgent bool) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.holders[model] && !slices.Contains(p.waiting, model) {
		if p.hasRoom(model, p.held()) {
			p.grant(model)
			p.reorder()
		} else {
			p.waiting = append(p.waiting, model)
		}
	}
	if was, known := p.urgent[model]; !p.holders[model] && (!known || was != urgent) {
		p.urgent[model] = urgent
		p.reorder()
	}
	return p.holders[model]
}

// Hold counts a build that is already running, even beyond the limit.
func (p *Pool) Hold(model types.NamespacedName) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.holders[model] {
		p.grant(model)
		p.reorder()
	}
}

// Release gives up the model's slot, or its place in the queue.
func (p *Pool) Release(model types.NamespacedName) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.holders[model] && !slices.Contains(p.waiting, model) {
		return
	}
	defer p.reorder()
	p.dequeue(model)
	delete(p.holders, model)
	for next, ok := p.next(); ok; next, ok = p.next() {
		p.grant(next)
		p.notify(next)
	}
	if len(p.holders) == 0 {
		clear(p.lastGrant)
	}
}

// Holds reports whether the model has a slot.
func (p *Pool) Holds(model types.NamespacedName) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.holders[model]
}

// Counts returns how many models hold a slot, and how many wait for one.
func (p *Pool) Counts() (holding, waiting int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.holders), len(p.waiting)
}

// held counts the slots of each namespace.
func (p *Pool) held() map[string]int {
	held := map[string]int{}
	for holder := range p.holders {
		held[holder.Namespace]++
	}
	return held
}

func (p *Pool) hasRoom(model types.NamespacedName, held map[string]int) bool {
	return len(p.holders) < p.limit && held[model.Namespace] < p.perNamespace
}

func (p *Pool) grant(model types.NamespacedName) {
	p.dequeue(model)
	p.holders[model] = true
	p.grants++
	p.lastGrant[model.Namespace] = p.grants
}

func (p *Pool) dequeue(model types.NamespacedName) {
	delete(p.urgent, model)
	if i := slices.Index(p.waiting, model); i >= 0 {
		p.waiting = slices.Delete(p.waiting, i, i+1)
	}
}

// next returns the waiting model that should get a slot now, if any.
func (p *Pool) next() (types.NamespacedName, bool) {
	held := p.held()
	eligible := slices.DeleteFunc(slices.Clone(p.waiting), func(model types.NamespacedName) bool { return !p.hasRoom(model, held) })
	if len(eligible) == 0 {
		return types.NamespacedName{}, false
	}
	return p.first(eligible, held, p.lastGrant), true
}

// first returns the model whose turn comes first, given each namespace's slots and its latest grant.
func (p *Pool) first(models []types.NamespacedName, held, lastGrant map[string]int) types.NamespacedName {
	if i := slices.IndexFunc(models, func(model types.NamespacedName) bool { return p.urgent[model] }); i >= 0 {
		return models[i]
	}
	// Of equals, MinFunc returns the first.
	return slices.MinFunc(models, func(a, b types.NamespacedName) int {
		return cmp.Or(held[a.Namespace]-held[b.Namespace], lastGrant[a.Namespace]-lastGrant[b.Namespace])
	})
}
