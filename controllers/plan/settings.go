package plan

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // The image has no time zone files.

	"github.com/robfig/cron/v3"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/workload"
	"kindred.dev/kindred/engine/fault"
)

// maxSpecBytes leaves room within the 128 KiB that Linux allows an environment variable.
const maxSpecBytes = 100 << 10

// settings is a spec with its defaults filled in and its texts parsed.
type settings struct {
	// recipe is the part of the spec that bears on a revision's content.
	recipe v1alpha1.Spec
	// digest changes when a build is needed. It must not change with the operator's version.
	digest string
	// buildHash changes when a build under way should start again.
	buildHash string

	location string
	// live is the prefix of the live log, or empty.
	live    string
	storage v1alpha1.S3
	keep    int
	// timeout and shards are as the model asks, before the administrator's limits.
	timeout time.Duration
	shards  int32
	// maxAge is 0 if there is none.
	maxAge time.Duration
	// schedule is nil if there is none.
	schedule cron.Schedule

	// invalid is set if the spec has a fault that the schema cannot see.
	invalid *ConditionDetail
}

func readSettings(config Config, model *v1alpha1.RecommenderModel) settings {
	spec := model.Spec
	s := settings{
		recipe:  recipe(spec),
		storage: *cmp.Or(spec.Storage.S3, &spec.S3),
		shards:  cmp.Or(spec.Build.Shards, config.Shards),
		keep:    int(cmp.Or(spec.Storage.Keep, v1alpha1.DefaultKeep)),
	}
	s.location = storageRoot(spec) + config.Cluster + "/" + model.Namespace + "/" + model.Name + "/"
	if spec.Live != nil {
		s.live = s.location + task.LiveFolder
	}
	s.digest = workload.Digest(s.recipe, spec.S3, s.storage, s.location, spec.ServiceAccountName)
	s.buildHash = workload.Digest(s.digest, spec.Build)

	var badTimeout, badMaxAge, badSchedule *ConditionDetail
	s.timeout, badTimeout = parseDuration("build.timeout", spec.Build.Timeout, config.BuildTimeout)
	s.maxAge, badMaxAge = parseDuration("refresh.maxAge", spec.Refresh.MaxAge, 0)
	s.schedule, badSchedule = parseSchedule(spec.Refresh)
	s.invalid = cmp.Or(checkServiceAccount(config, model, spec.ServiceAccountName), checkSize(s.recipe), badTimeout, badMaxAge, badSchedule)
	return s
}

// recipe removes fields rather than picking them, so that a new one causes a build unless it is listed here.
func recipe(spec v1alpha1.Spec) v1alpha1.Spec {
	spec.S3, spec.Storage, spec.ServiceAccountName = v1alpha1.S3{}, v1alpha1.Storage{}, ""
	spec.Gate, spec.Refresh, spec.Suspend = v1alpha1.Gate{}, v1alpha1.Refresh{}, false
	spec.Build, spec.Serving = v1alpha1.Build{}, v1alpha1.Serving{}
	return spec
}

func storageRoot(spec v1alpha1.Spec) string {
	if spec.Storage.URI != "" {
		return strings.TrimRight(string(spec.Storage.URI), "/") + "/"
	}
	bucket, _, _ := strings.Cut(strings.TrimPrefix(string(spec.Dataset.URI), "s3://"), "/")
	return "s3://" + bucket + "/kindred/"
}

func checkServiceAccount(config Config, model *v1alpha1.RecommenderModel, name string) *ConditionDetail {
	name = cmp.Or(name, "default")
	allows := func(pattern string) bool {
		if !strings.Contains(pattern, "/") {
			pattern = "*/" + pattern
		}
		matched, _ := path.Match(pattern, model.Namespace+"/"+name) // A malformed pattern allows nothing.
		return matched
	}
	if name == "default" || slices.ContainsFunc(config.AllowedServiceAccounts, allows) {
		return nil
	}
	return failure(ReasonServiceAccountNotAllowed,
		"service account %q is not allowed; ask the administrator to add %s/%s to the operator's allowed service accounts",
		name, model.Namespace, name)
}

func checkSize(recipe v1alpha1.Spec) *ConditionDetail {
	if size := len(task.Encode(task.Request{Spec: recipe})); size > maxSpecBytes {
		return invalid("the build's settings take %d bytes, and at most %d can be passed to a pod; shorten the lists in dataset",
			size, maxSpecBytes)
	}
	return nil
}

func parseDuration(field string, text v1alpha1.Duration, fallback time.Duration) (time.Duration, *ConditionDetail) {
	duration, err := text.Parse()
	if err != nil {
		return fallback, invalid("%s: %v", field, err)
	}
	return cmp.Or(duration, fallback), nil
}

func parseSchedule(refresh v1alpha1.Refresh) (cron.Schedule, *ConditionDetail) {
	zone, err := time.LoadLocation(refresh.TimeZone)
	if err != nil {
		return nil, invalid("refresh.timeZone: %v; write a name such as Europe/Berlin", err)
	}
	if refresh.Schedule == "" {
		return nil, nil
	}
	schedule, err := cron.ParseStandard("CRON_TZ=" + zone.String() + " " + refresh.Schedule)
	if err != nil {
		return nil, invalid("refresh.schedule: %v; write five cron fields such as \"0 3 * * *\"", err)
	}
	if schedule.Next(time.Unix(0, 0)).IsZero() {
		return nil, invalid("refresh.schedule: %q names a day that never comes", refresh.Schedule)
	}
	return schedule, nil
}

func invalid(format string, args ...any) *ConditionDetail {
	return failure(string(fault.InvalidSettings), format, args...)
}
