package forecast

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/ballast-db/ballast/internal/schedule"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// changes lists the values of the spec that differ. stored may be nil.
func changes(stored, proposed *v1alpha1.Cluster) (changed []v1alpha1.FieldChange) {
	before, after := valuesOf(stored), valuesOf(proposed)
	for _, path := range slices.Sorted(maps.Keys(labels.Merge(before, after))) {
		if before[path] != after[path] {
			changed = append(changed, v1alpha1.FieldChange{Path: path, From: before[path], To: after[path]})
		}
	}
	return changed
}

// valuesOf has the spec's values as JSON, by path.
func valuesOf(cluster *v1alpha1.Cluster) map[string]string {
	values := map[string]string{}
	if cluster != nil {
		spec, _ := json.Marshal(cluster.Spec) // It is plain data.
		flatten("spec", spec, values)
	}
	return values
}

// flatten goes into objects, and into lists whose items all have names. Any other list is one value.
func flatten(path string, value json.RawMessage, into map[string]string) {
	var fields map[string]json.RawMessage
	var items []map[string]json.RawMessage
	switch {
	case json.Unmarshal(value, &fields) == nil && len(fields) > 0:
		for name, field := range fields {
			flatten(path+"."+name, field, into)
		}
	case json.Unmarshal(value, &items) == nil && len(items) > 0 &&
		!slices.ContainsFunc(items, func(item map[string]json.RawMessage) bool { return item["name"] == nil }):
		for _, item := range items {
			var name string
			_ = json.Unmarshal(item["name"], &name) // Every name in a spec is text.
			delete(item, "name")
			rest, _ := json.Marshal(item)
			flatten(path+"["+name+"]", rest, into)
		}
	default:
		into[path] = string(value)
	}
}

// laterDeletions are those that no step makes, and that the change allows from then on.
func laterDeletions(stored, proposed *v1alpha1.Cluster) (deletions []string) {
	if stored == nil {
		return nil
	}
	if policy := proposed.Spec.Backup; policy != nil && policy.Retention != "" && !keepsAsLong(policy, stored.Spec.Backup) {
		deletions = append(deletions, fmt.Sprintf("after the next backup, all in store %s that is not needed to restore the last %s", policy.Store, policy.Retention))
	}
	if proposed.Spec.DeletionPolicy == v1alpha1.DeletionPolicyDelete && stored.Spec.DeletionPolicy != v1alpha1.DeletionPolicyDelete {
		deletions = append(deletions, "when the Cluster is deleted, all its volumes and credentials")
	}
	return deletions
}

func keepsAsLong(policy, old *v1alpha1.BackupPolicy) bool {
	if old == nil || old.StoreReference != policy.StoreReference {
		return false
	}
	now, _ := schedule.ParseSpan(policy.Retention) // Validation has refused what does not parse.
	before, _ := schedule.ParseSpan(old.Retention)
	return old.Retention != "" && now >= before
}
