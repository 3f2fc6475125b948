package doctor

import (
	"regexp"
	"strings"
)

const masked = "(left out)"

// harmless is a switch or a short number with its unit. Any other value of a parameter could be an application's key.
var harmless = regexp.MustCompile(`^(?i:on|off|true|false|yes|no|-?\d{1,5}(\.\d{1,3})? ?([kmgt]i?b?|b|us|ms|s|min|h|d)?)$`)

// scrub masks the fields in which people put secrets outside a Secret, wherever they are in an object of any kind.
func scrub(value any) {
	if items, isList := value.([]any); isList {
		for _, item := range items {
			scrub(item)
		}
	}
	fields, _ := value.(map[string]any)
	for key, field := range fields {
		entries, _ := field.(map[string]any)
		switch key {
		case "managedFields":
			delete(fields, key)
		case "terminated":
			delete(entries, "message") // It is the end of the container's log, unfiltered.
		case "value", "args", "command", "options":
			fields[key] = masked
		case "annotations", "volumeAttributes":
			mask(entries, func(name, _ string) bool { return strings.HasPrefix(name, "ballast.dev/") })
		case "parameters":
			mask(entries, func(_, text string) bool { return harmless.MatchString(text) })
		default:
			scrub(field)
		}
	}
}

func mask(entries map[string]any, keeps func(name, text string) bool) {
	for name, entry := range entries {
		if text, _ := entry.(string); !keeps(name, text) {
			entries[name] = masked
		}
	}
}
