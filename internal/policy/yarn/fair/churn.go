package fair

import (
	"slices"

	"makespanner/internal/policy/yarn"
)

// Resized works out anew all that depends on the size of the cluster.
func (s *scheduler) Resized(nodes []*yarn.Node) {
	for _, node := range nodes {
		for state := &s.nodes[node.ID]; node.Closed && len(state.holds) > 0; {
			s.drop(state.holds[0])
		}
	}
	s.root.shares[steady].own, s.root.shares[instantaneous].own = s.m.Total, s.m.Total
	for _, q := range slices.Backward(s.queues) {
		q.max = q.spec.max.on(s.m.Total).Greatest(q.spec.min)
		q.shares[steady].fresh, q.shares[instantaneous].fresh = false, false
		capped := q.wanted.Least(q.max)
		if q.parent != nil {
			q.parent.wanted = q.parent.wanted.Plus(capped.Minus(q.demand))
		}
		q.demand = capped
	}
	for _, q := range s.queues {
		for _, a := range q.apps {
			if !a.left {
				s.account(a, yarn.Resource{})
			}
		}
	}
	s.reshared, s.recounted = true, true
}
