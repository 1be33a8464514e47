package slots

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
)

// MaxPlace is the last place that is told. Each move of the queue rewrites the status of every model that knows its place.
const MaxPlace = 20

// TellPlaces has the pool call moved, as it does notify, for each model whose Place changes. Call it before any other method.
func (p *Pool) TellPlaces(moved func(types.NamespacedName)) { p.moved = moved }

// Place returns a waiting model's place in the queue, from 1, or 0 if it is not among the first MaxPlace.
func (p *Pool) Place(model types.NamespacedName) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Index(p.front, model) + 1
}

// reorder finds the front of the queue, as if slots were added one by one, and notifies the models whose place has changed.
func (p *Pool) reorder() {
	if p.moved == nil {
		return
	}
	waiting, held, lastGrant := slices.Clone(p.waiting), p.held(), maps.Clone(p.lastGrant)
	before := p.front
	p.front = nil
	for len(waiting) > 0 && len(p.front) < MaxPlace {
		next := p.first(waiting, held, lastGrant)
		p.front, waiting = append(p.front, next), slices.DeleteFunc(waiting, func(model types.NamespacedName) bool { return model == next })
		held[next.Namespace]++
		lastGrant[next.Namespace] = p.grants + len(p.front)
	}
	for place, model := range p.front {
		if slices.Index(before, model) != place {
			p.moved(model)
		}
	}
	for _, model := range before {
		if slices.Contains(waiting, model) {
			p.moved(model)
		}
	}
}
