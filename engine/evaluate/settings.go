package evaluate

import (
	"fmt"
	"slices"
	"strings"

	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/quality"
)

// Distinguishing returns the measure, and the other settings in which the trials differ.
func Distinguishing(trials []Trial) []model.Descriptor {
	return slices.DeleteFunc(model.Descriptors(), func(setting model.Descriptor) bool {
		differs := func(t Trial) bool { return setting.Describe(t.Settings) != setting.Describe(trials[0].Settings) }
		return setting.Name != model.SimilaritySetting && !slices.ContainsFunc(trials, differs)
	})
}

// Affects reports whether a setting can change a metric in one of the trials.
func Affects(setting model.Descriptor, metric string, trials []Trial) bool {
	return slices.ContainsFunc(trials, func(t Trial) bool {
		lists, ratings := setting.Affects(t.Settings)
		return quality.IsError(metric) && ratings || !quality.IsError(metric) && lists
	})
}

// Notes points out each setting that was varied and cannot change some of the metrics.
func Notes(trials []Trial) (notes []string) {
	for _, setting := range Distinguishing(trials) {
		if !variedAlone(setting, trials) {
			continue // it may have changed the default of another, as the ranking does the measure's
		}
		var unaffected []string
		for _, name := range trials[0].Names() {
			if metric, _, _ := strings.Cut(name, "@"); !Affects(setting, metric, trials) {
				unaffected = append(unaffected, metric)
			}
		}
		if len(unaffected) > 0 {
			notes = append(notes, fmt.Sprintf("--%s cannot change %s: %s", setting.Name, strings.Join(slices.Compact(unaffected), ", "), setting.NoEffect))
		}
	}
	return notes
}

// variedAlone reports whether two of the trials, which are all distinct, differ in no other setting.
func variedAlone(setting model.Descriptor, trials []Trial) bool {
	others := slices.DeleteFunc(model.Descriptors(), func(d model.Descriptor) bool { return d.Name == setting.Name })
	labels := map[string]bool{}
	for _, t := range trials {
		labels[t.Settings.Label(others)] = true
	}
	return len(labels) < len(trials)
}

// keys returns texts that are equal for models with the same lists, and for
// those with the same predicted ratings.
func keys(s model.Settings) (lists, ratings string) {
	for _, setting := range model.Descriptors() {
		affectsLists, affectsRatings := setting.Affects(s)
		if affectsLists {
			lists += setting.Name + "=" + setting.Describe(s) + ";"
		}
		if affectsRatings {
			ratings += setting.Name + "=" + setting.Describe(s) + ";"
		}
	}
	return lists, ratings
}
