package main

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/ballast-db/ballast/internal/version"
)

const (
	// A number, because the kubelet cannot tell whether a name is root's.
	user     = "65532:65532"
	tagBytes = 6
)

// fileSystem is a tar of the program alone. It has no times or owners, so it is the same on every machine.
func fileSystem(p program) ([]byte, error) {
	var buffer bytes.Buffer
	writer := tar.NewWriter(&buffer)
	if err := writer.WriteHeader(&tar.Header{Name: p.name, Mode: 0o755, Size: int64(len(p.content))}); err != nil {
		return nil, err
	}
	if _, err := writer.Write(p.content); err != nil {
		return nil, err
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	return buffer.Bytes(), nil
}

func newImage(p program, layer v1.Layer) (v1.Image, error) {
	base, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS:           "linux",
		Architecture: p.arch,
		RootFS:       v1.RootFS{Type: "layers"},
		Config:       v1.Config{Entrypoint: []string{"/" + p.name}, User: user},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layer)
}

// contentTag names the images after the release and their ids, which cover their files and settings but not their compression.
func contentTag(prefix string, p program, images ...v1.Image) (name.Tag, error) {
	ids := sha256.New()
	for _, image := range images {
		id, err := image.ConfigName()
		if err != nil {
			return name.Tag{}, err
		}
		ids.Write([]byte(id.Hex))
	}
	full := fmt.Sprintf("%s/%s:%s-%x", strings.TrimSuffix(prefix, "/"), p.name, version.Number, ids.Sum(nil)[:tagBytes])
	// Strictly, or a prefix without a host would mean Docker Hub.
	tag, err := name.NewTag(full, name.StrictValidation)
	if err != nil {
		return name.Tag{}, fmt.Errorf("the registry must be like registry.example.com/team, not %q: %w", prefix, err)
	}
	return tag, nil
}
