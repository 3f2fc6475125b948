package main

import (
	"fmt"
	"os"

	"sigs.k8s.io/yaml"
)

// chartFacts names each of the chart's values, with its type.
func chartFacts(file string) ([]string, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var values map[string]any
	err = yaml.Unmarshal(text, &values)
	return valueFacts("", values), err
}

func valueFacts(prefix string, values map[string]any) (facts []string) {
	for key, value := range values {
		switch value := value.(type) {
		case map[string]any:
			facts = append(append(facts, prefix+key+" is a map"), valueFacts(prefix+key+".", value)...)
		case []any:
			facts = append(facts, prefix+key+" is a list")
		default:
			facts = append(facts, fmt.Sprintf("%s%s is a %T", prefix, key, value))
		}
	}
	return facts
}
