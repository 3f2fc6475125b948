package observe

import (
	"k8s.io/client-go/tools/cache"
)

func indexBy[T any](key func(T) string) cache.IndexFunc {
	return func(object any) ([]string, error) { return []string{key(object.(T))}, nil }
}

func indexed[T any](indexer cache.Indexer, index, key string) ([]T, error) {
	objects, err := indexer.ByIndex(index, key)
	return typed[T](objects), err
}

func typed[T any](objects []any) []T {
	all := make([]T, len(objects))
	for i, object := range objects {
		all[i] = object.(T)
	}
	return all
}
