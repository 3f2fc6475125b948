package main

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"runtime"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

const labHost = "lab.local"

type destination interface {
	publish(builds []program) (name.Tag, error)
}

// labArchives leaves layers uncompressed: every node would only have to undo it.
type labArchives struct {
	dir string
}

func (l labArchives) publish(builds []program) (name.Tag, error) {
	p := builds[0]
	if len(builds) > 1 || p.arch != runtime.GOARCH {
		return name.Tag{}, fmt.Errorf("the lab runs only %s; other architectures need a registry", runtime.GOARCH)
	}
	files, err := fileSystem(p)
	if err != nil {
		return name.Tag{}, err
	}
	image, err := newImage(p, static.NewLayer(files, types.DockerUncompressedLayer))
	if err != nil {
		return name.Tag{}, err
	}
	tag, err := contentTag(labHost, p, image)
	if err != nil {
		return name.Tag{}, err
	}
	return tag, tarball.WriteToFile(filepath.Join(l.dir, p.name+".tar"), tag, image)
}

type registry struct {
	prefix, dir string
}

func (r registry) publish(builds []program) (name.Tag, error) {
	var images []v1.Image
	index := mutate.IndexMediaType(empty.Index, types.DockerManifestList)
	for _, p := range builds {
		image, err := compressedImage(p)
		if err != nil {
			return name.Tag{}, err
		}
		images = append(images, image)
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: p.arch}}})
	}
	tag, err := contentTag(r.prefix, builds[0], images...)
	if err != nil {
		return name.Tag{}, err
	}
	for i, p := range builds {
		if err := tarball.WriteToFile(filepath.Join(r.dir, p.name+"-"+p.arch+".tar"), tag, images[i]); err != nil {
			return name.Tag{}, err
		}
	}
	if err := remote.WriteIndex(tag, index, remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return name.Tag{}, fmt.Errorf("push %s: %w", tag, err)
	}
	return tag, nil
}

func compressedImage(p program) (v1.Image, error) {
	files, err := fileSystem(p)
	if err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(files)), nil }
	layer, err := tarball.LayerFromOpener(open, tarball.WithCompressedCaching)
	if err != nil {
		return nil, err
	}
	return newImage(p, layer)
}
