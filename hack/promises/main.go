// Command promises keeps the lists of what users may rely on, one fact a line. It adds the facts that
// are new, and fails if one on a list is no longer true. Run it from the top of the repository.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/ballast-db/ballast/pkg/generated/openapi"
)

var check = flag.Bool("check", false, "write nothing, and fail if a list lacks a fact")

func main() {
	flag.Parse()
	log.SetFlags(0)
	exported, err := goFacts("./pkg/...")
	if err != nil {
		log.Fatal(err)
	}
	values, err := chartFacts(filepath.Join("artifacts", "chart", "values.yaml"))
	if err != nil {
		log.Fatal(err)
	}
	list := func(name string) string { return filepath.Join("hack", "promises", name+".txt") }
	err = errors.Join(keep(list("openapi"), schemaFacts(openapi.GetOpenAPIDefinitions(referenceTo))), keep(list("go"), exported),
		keep(list("flags"), flagFacts()), keep(list("chart"), values))
	if err != nil {
		log.Fatal(err)
	}
}

func keep(file string, facts []string) error {
	stored, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	promised := sets.New(strings.FieldsFunc(string(stored), func(r rune) bool { return r == '\n' })...)
	if broken := promised.Delete(facts...); broken.Len() > 0 {
		return fmt.Errorf("%s promises these, which no longer hold. Only a line that was never released may be taken out:\n  %s",
			file, strings.Join(sets.List(broken), "\n  "))
	}
	current := strings.Join(sets.List(sets.New(facts...)), "\n") + "\n"
	switch {
	case current == string(stored):
		return nil
	case *check:
		return fmt.Errorf("%s lacks what is new; run 'make generate'", file)
	default:
		return os.WriteFile(file, []byte(current), 0o644)
	}
}
