package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/kube-openapi/pkg/common"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

func breaks(t *testing.T, was, is []string) bool {
	file := filepath.Join(t.TempDir(), "list.txt")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	require.NoError(t, keep(file, was))
	return keep(file, is) != nil
}

func TestChangesToGo(t *testing.T) {
	const source = `package p; type T struct{ A int; b int }; func (T) Do(n int) {}; const Label = "a"; func New() *T { return nil }`
	factsOf := func(source string) []string {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, "", source, 0)
		require.NoError(t, err)
		checked, err := new(types.Config).Check("p", files, []*ast.File{file}, nil)
		require.NoError(t, err)
		return exportsOf(checked)
	}
	for _, c := range []struct {
		from, to string
		breaks   bool
	}{
		{"A int", "A, C int", false}, {"b int", "c string", false}, {"n int", "count int", false},
		{"A int", "A int32", true}, {"A int", "C int", true}, {"Do(n int)", "Do(n, m int)", true}, {`"a"`, `"b"`, true}, {"New", "Make", true},
	} {
		assert.Equal(t, c.breaks, breaks(t, factsOf(source), factsOf(strings.Replace(source, c.from, c.to, 1))), c.to)
	}
}

func TestChangesToASchema(t *testing.T) {
	factsAfter := func(change func(*spec.Schema)) []string {
		schema := spec.Schema{}
		schema.SetProperty("mode", *spec.StringProperty().WithEnum("A", "B")).SetProperty("names", *spec.ArrayProperty(spec.StringProperty()))
		change(&schema)
		return schemaFacts(map[string]common.OpenAPIDefinition{"ballast.T": {Schema: schema}})
	}
	merged := spec.ArrayProperty(spec.StringProperty())
	merged.AddExtension("x-kubernetes-list-type", "set")
	for name, c := range map[string]struct {
		change func(*spec.Schema)
		breaks bool
	}{
		"a new field":          {func(s *spec.Schema) { s.SetProperty("more", *spec.BoolProperty()) }, false},
		"a new value":          {func(s *spec.Schema) { s.SetProperty("mode", *spec.StringProperty().WithEnum("A", "B", "C")) }, false},
		"a new required field": {func(s *spec.Schema) { s.SetProperty("more", *spec.BoolProperty()).AddRequired("more") }, true},
		"a value less":         {func(s *spec.Schema) { s.SetProperty("mode", *spec.StringProperty().WithEnum("A")) }, true},
		"a field less":         {func(s *spec.Schema) { delete(s.Properties, "names") }, true},
		"other items":          {func(s *spec.Schema) { s.SetProperty("names", *spec.ArrayProperty(spec.Int32Property())) }, true},
		"another merge":        {func(s *spec.Schema) { s.SetProperty("names", *merged) }, true},
	} {
		assert.Equal(t, c.breaks, breaks(t, factsAfter(func(*spec.Schema) {}), factsAfter(c.change)), name)
	}
}
