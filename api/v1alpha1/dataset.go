package v1alpha1

// URI is an s3:// address in a cluster. The command also takes a local path.
//
// +kubebuilder:validation:MaxLength=1024
// +kubebuilder:validation:XValidation:rule="self.matches('^s3://[^/@:]+(/.*)?$')",message="write s3://bucket/key for an object, or s3://bucket/prefix/ for all under a prefix"
type URI string

// Dataset says where the ratings or events are, how to read them, and how rows become a matrix.
type Dataset struct {
	// An object, or a prefix ending in /. Delimited text or JSON Lines, plain or with gzip or zstd; Parquet; or a Delta table.
	// With `live`, the prefix may be empty, or left out.
	// +optional
	URI URI `json:"uri,omitempty"`

	// Which columns hold what, each by name or by position from 1, or none.
	// Default: found by their names, or else user, item, value and time in that order.
	// +optional
	Columns Columns `json:"columns,omitzero"`

	Text `json:",inline"`

	// With auto, the default, a column whose every id ends in .0 loses that ending.
	// With integer, any id does. With text, ids stay exactly as written.
	// +kubebuilder:validation:Enum=auto;text;integer
	// +optional
	IDs string `json:"ids,omitempty"`

	// How many malformed rows may be skipped before the build fails. Default: 0.
	// +kubebuilder:validation:Minimum=0
	// +optional
	MaxBadRows int64 `json:"maxBadRows,omitempty"`

	// The name of an object beside the data, such as `_SUCCESS`, without which the data is taken to be unfinished.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	ReadyMarker string `json:"readyMarker,omitempty"`

	// Ids of items to leave out, such as postage. Quote them: YAML reads a bare 007 as 7.
	// +kubebuilder:validation:MaxItems=2000
	// +listType=atomic
	// +optional
	Exclude []Scalar `json:"exclude,omitempty"`

	// Ids of users to leave out, such as test accounts. Quote them too.
	// +kubebuilder:validation:MaxItems=2000
	// +listType=atomic
	// +optional
	ExcludeUsers []Scalar `json:"excludeUsers,omitempty"`

	// Keeps only the rows within this time of the newest, such as 90d.
	// +kubebuilder:validation:XValidation:rule="self.matches('[1-9]')",message="write a time above zero, or leave the field out"
	// +optional
	Window Duration `json:"window,omitempty"`

	// The weight of each kind of event, such as `{view: 1, buy: 4.5}`.
	// +kubebuilder:validation:MaxProperties=256
	// +optional
	EventWeights map[string]float64 `json:"eventWeights,omitempty"`

	// The kinds of event that hide an item from its user's lists, such as `[buy]`. Default: all.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	SeenEvents []Scalar `json:"seenEvents,omitempty"`

	// The age, counted from the newest row, at which a value is halved, such as 30d.
	// +kubebuilder:validation:XValidation:rule="self.matches('[1-9]')",message="write a time above zero, or leave the field out"
	// +optional
	HalfLife Duration `json:"halfLife,omitempty"`

	// How rows of the same user and item are merged. Default: latest for ratings, sum for counts.
	// +kubebuilder:validation:Enum=latest;sum;max
	// +optional
	Duplicates string `json:"duplicates,omitempty"`

	// Drops merged entries whose value is below this.
	// +optional
	MinValue *float64 `json:"minValue,omitempty"`

	// Drops bots, and users and items with too little to learn from.
	// +optional
	Limits Limits `json:"limits,omitzero"`

	// How merged values are transformed. Default: raw for ratings; counts are flattened.
	// +kubebuilder:validation:Enum=raw;binary;log
	// +optional
	Values string `json:"values,omitempty"`

	// The range of the ratings. A value outside it is a malformed row. Default: the data's own range.
	// +optional
	Scale *Scale `json:"scale,omitempty"`
}

// Text says how a file writes its fields, numbers and dates.
type Text struct {
	// What separates fields, such as ",", ";", "::", tab or space. Default: detected.
	// +kubebuilder:validation:MaxLength=8
	// +optional
	Delimiter string `json:"delimiter,omitempty"`

	// Whether the first row names the columns. Default: detected.
	// +optional
	Header *bool `json:"header,omitempty"`

	// The character encoding, such as windows-1252. Default: UTF-8, or what a byte-order mark says.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Encoding string `json:"encoding,omitempty"`

	// How a quoted field holds a quote: doubled, after a backslash, or none if fields are never quoted. Default: double.
	// +kubebuilder:validation:Enum=double;backslash;none
	// +optional
	Quotes string `json:"quotes,omitempty"`

	// The decimal mark. Needed only where the file is ambiguous.
	// +kubebuilder:validation:Enum=point;comma
	// +optional
	Decimal string `json:"decimal,omitempty"`

	// Whether dates give the day or the month first. Needed only where the file is ambiguous.
	// +kubebuilder:validation:Enum=dmy;mdy
	// +optional
	DateOrder string `json:"dateOrder,omitempty"`
}

// Limits drop users and items by their number of entries.
type Limits struct {
	// Drops users with more items than this. Default: no limit.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	MaxItemsPerUser int32 `json:"maxItemsPerUser,omitempty"`

	// Drops users with fewer items than this.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	MinItemsPerUser int32 `json:"minItemsPerUser,omitempty"`

	// Drops items with fewer users than this.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	MinUsersPerItem int32 `json:"minUsersPerItem,omitempty"`
}

// Columns names a data set's columns, each by its header or by its position from 1.
type Columns struct {
	// The user's id.
	// +optional
	User Scalar `json:"user,omitempty"`

	// The item's id.
	// +optional
	Item Scalar `json:"item,omitempty"`

	// The rating or count.
	// +optional
	Value Scalar `json:"value,omitempty"`

	// When it happened.
	// +optional
	Time Scalar `json:"time,omitempty"`

	// The kind of event, for eventWeights.
	// +optional
	Event Scalar `json:"event,omitempty"`
}

// Scale is the range of the ratings.
//
// +kubebuilder:validation:XValidation:rule="self.min < self.max",message="min must be below max"
type Scale struct {
	// The lowest rating.
	// +required
	Min float64 `json:"min"`

	// The highest rating.
	// +required
	Max float64 `json:"max"`
}

// Catalog is a file of item titles and attributes, which is stored in each revision.
type Catalog struct {
	// An object, or a prefix ending in /, in any of the data set's formats.
	// +required
	URI URI `json:"uri"`

	// Which columns hold what. Default: found by their names.
	// +optional
	Columns CatalogColumns `json:"columns,omitzero"`

	Text `json:",inline"`

	// What splits a cell into several values, or none. Default: "|".
	// +kubebuilder:validation:MaxLength=8
	// +optional
	Separator string `json:"separator,omitempty"`
}

// CatalogColumns names a catalogue's columns, each by its header or by its position from 1.
type CatalogColumns struct {
	// The item's id.
	// +optional
	Item Scalar `json:"item,omitempty"`

	// The item's title.
	// +optional
	Title Scalar `json:"title,omitempty"`

	// The columns to keep as attributes. Default: those that are facts of the item and not personal data. In a file with no header, write genre=3.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	Attributes []Scalar `json:"attributes,omitempty"`
}
