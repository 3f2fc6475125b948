// Command images wraps static programs in container images, with no Docker engine.
//
// For each program NAME it writes the image's full name to OUT/NAME.ref. Without -registry it writes
// OUT/NAME.tar for the lab to load. With, it pushes the programs of one name as one image, and
// writes OUT/NAME-ARCH.tar for each architecture.
package main

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

type options struct {
	registry string
	out      string
}

func main() {
	var opts options
	flag.StringVar(&opts.registry, "registry", "", "push to this host/path, with Docker's credentials")
	flag.StringVar(&opts.out, "out", "bin/images", "the directory for names and archives")
	flag.Parse()
	if err := run(opts, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "images:", err)
		os.Exit(1)
	}
}

func run(opts options, programs []string) error {
	if len(programs) == 0 {
		return errors.New("name at least one program")
	}
	var target destination = labArchives{dir: opts.out}
	if opts.registry != "" {
		target = registry{prefix: opts.registry, dir: opts.out}
	}
	if err := os.MkdirAll(opts.out, 0o755); err != nil {
		return err
	}
	builds := map[string][]program{}
	for _, path := range programs {
		build, err := readProgram(path)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		builds[build.name] = append(builds[build.name], build)
	}
	for _, name := range slices.Sorted(maps.Keys(builds)) {
		if err := publish(builds[name], opts, target); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func publish(builds []program, opts options, target destination) error {
	tag, err := target.publish(builds)
	if err != nil {
		return err
	}
	fmt.Println(tag)
	return os.WriteFile(filepath.Join(opts.out, builds[0].name+".ref"), []byte(tag.String()+"\n"), 0o644)
}
