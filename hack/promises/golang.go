package main

import (
	"errors"
	"fmt"
	"go/constant"
	"go/types"
	"strings"

	"golang.org/x/tools/go/packages"
)

const module = "github.com/ballast-db/ballast/"

func goFacts(pattern string) (facts []string, _ error) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, pattern)
	if err != nil {
		return nil, err
	}
	if packages.PrintErrors(loaded) > 0 {
		return nil, errors.New("the packages do not compile")
	}
	for _, p := range loaded {
		if !strings.Contains(strings.TrimPrefix(p.PkgPath, module)+"/", "/internal/") {
			facts = append(facts, exportsOf(p.Types)...)
		}
	}
	return facts, nil
}

// exports collects one package's facts.
type exports struct {
	home  *types.Package
	facts []string
}

func exportsOf(p *types.Package) []string {
	e := &exports{home: p}
	for _, name := range p.Scope().Names() {
		switch object := p.Scope().Lookup(name).(type) {
		case *types.Const:
			if e.add(object, name, "const "+e.spell(object.Type())); object.Val().Kind() == constant.String { // A number is a limit, and may be raised.
				e.add(object, name, "= "+object.Val().ExactString())
			}
		case *types.TypeName:
			if object.Exported() {
				e.addType(object)
			}
		default:
			e.add(object, name, e.spell(object.Type()))
		}
	}
	return e.facts
}

// add passes over what takes or holds an internal type, as no other module can use that.
func (e *exports) add(object types.Object, name, what string) {
	if object.Exported() && !strings.Contains(what, "internal/") {
		e.facts = append(e.facts, fmt.Sprintf("%s %s %s", strings.TrimPrefix(e.home.Path(), module), name, what))
	}
}

// addType lets a struct gain fields and an interface methods, as Kubernetes' own clients do with each new kind.
func (e *exports) addType(named *types.TypeName) {
	receiver := types.Type(types.NewPointer(named.Type()))
	switch underlying := named.Type().Underlying().(type) {
	case *types.Struct:
		e.add(named, named.Name(), "type struct")
		for field := range underlying.Fields() {
			e.add(field, named.Name()+"."+field.Name(), e.spell(field.Type()))
		}
	case *types.Interface:
		e.add(named, named.Name(), "type interface")
		receiver = named.Type()
	default:
		e.add(named, named.Name(), "type "+e.spell(underlying))
	}
	for method := range types.NewMethodSet(receiver).Methods() {
		if method.Obj().Pkg() == e.home { // Those that come from a library are its to promise.
			e.add(method.Obj(), named.Name()+"."+method.Obj().Name(), e.spell(method.Type()))
		}
	}
}

// spell leaves out the names of a function's parameters, on which no caller can rely.
func (e *exports) spell(t types.Type) string {
	if signature, ok := t.(*types.Signature); ok {
		t = types.NewSignatureType(nil, nil, nil, unnamed(signature.Params()), unnamed(signature.Results()), signature.Variadic())
	}
	return types.TypeString(t, func(p *types.Package) string {
		if p == e.home {
			return ""
		}
		return strings.TrimPrefix(p.Path(), module)
	})
}

func unnamed(list *types.Tuple) *types.Tuple {
	var variables []*types.Var
	for variable := range list.Variables() {
		variables = append(variables, types.NewParam(0, nil, "", variable.Type()))
	}
	return types.NewTuple(variables...)
}
