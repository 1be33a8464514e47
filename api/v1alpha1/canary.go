package v1alpha1

// Canary tries the latest accepted revision on some users, while the pinned one answers the rest.
type Canary struct {
	// The share of users, from 0 to 100. At 0, only requests with `arm=canary` reach it.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	// +required
	Percent int32 `json:"percent"`
}

// CanaryStatus says what answers beside the pinned revision.
type CanaryStatus struct {
	// The revision that was last rolled out to every pod as the canary.
	// +optional
	Revision string `json:"revision,omitempty"`

	// The share of users that it answers.
	// +optional
	Percent int32 `json:"percent,omitempty"`

	// Its nDCG@10, and that of recommending the most popular items, as in `servingQuality`.
	// +optional
	Quality string `json:"quality,omitempty"`

	// Why the latest accepted revision is not the canary, if it is not.
	// +optional
	Message string `json:"message,omitempty"`

	// What the serving pods are told to load as the canary.
	// +optional
	Target *CanaryTarget `json:"target,omitempty"`

	// The check of the next canary, until it succeeds. It has the fields of `build`.
	// +optional
	Verification *TaskStatus `json:"verification,omitempty"`
}

// CanaryTarget is a revision that a Job has read as the serving pods would, and its share.
type CanaryTarget struct {
	// The revision's name.
	// +required
	Revision string `json:"revision"`

	// The prefix that holds the revision's folder.
	// +required
	Location string `json:"location"`

	// The share of users.
	// +required
	Percent int32 `json:"percent"`
}

// RolledOut reports whether every pod has the canary that it is told to have.
func (c *CanaryStatus) RolledOut() bool {
	if c.Target == nil {
		return c.Revision == ""
	}
	return c.Revision == c.Target.Revision && c.Percent == c.Target.Percent
}
