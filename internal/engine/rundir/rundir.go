// Package rundir keeps an engine's sockets, credentials and configuration outside its data, so that no
// clone copies any.
package rundir

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/ballast-db/ballast/internal/engine"
)

// The files that WriteCertificates writes.
const (
	CertFile     = "tls.crt"
	KeyFile      = "tls.key"
	PeerCertFile = "peer.crt"
	PeerKeyFile  = "peer.key"
	CAFile       = "ca.crt"
)

// Dir is a directory that only the agent's user can enter.
type Dir string

// New makes a driver's directory.
func New(options engine.Options, driver string) (Dir, error) {
	dir := filepath.Join(options.RunDir, driver)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	return Dir(dir), os.Chmod(dir, 0o700)
}

// Path is where a file is.
func (d Dir) Path(name string) string { return filepath.Join(string(d), name) }

// Write replaces a file.
func (d Dir) Write(name, content string) error { return Replace(d.Path(name), content) }

// WriteCertificates copies them from the Secrets, as engines are particular about a key's owner and
// mode, and so that they see only a set that the agent has checked.
func (d Dir) WriteCertificates(c engine.Credentials) error {
	return errors.Join(d.Write(CertFile, c.Cert), d.Write(KeyFile, c.Key),
		d.Write(PeerCertFile, c.PeerCert), d.Write(PeerKeyFile, c.PeerKey), d.Write(CAFile, c.CA))
}

// Replace never lets a reader see half of the content.
func Replace(path, content string) error {
	if err := os.WriteFile(path+".new", []byte(content), 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// Store is Replace for a file on the volume. It returns once the file is on disk.
func Store(path, content string) error {
	if err := os.WriteFile(path+".new", []byte(content), 0o600); err != nil {
		return err
	}
	if err := Sync(path + ".new"); err != nil {
		return err
	}
	if err := os.Rename(path+".new", path); err != nil {
		return err
	}
	return Sync(filepath.Dir(path))
}

// Sync writes a file, or the list of a directory's files, to disk.
func Sync(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// Remove succeeds if there is no such file.
func Remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

// Fill makes a file of all that content has.
func Fill(path string, content io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
