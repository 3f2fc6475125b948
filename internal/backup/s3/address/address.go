// Package address reads where a bucket is. It is apart so that validation links no client.
package address

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode"
)

var bucketForm = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{1,61}[A-Za-z0-9]$`)

// IsBucket returns why a name cannot be a bucket's.
func IsBucket(name string) []string {
	if !bucketForm.MatchString(name) || strings.Contains(name, "..") {
		return []string{`must be the bucket's name alone, of 3 to 63 letters, digits, dots and dashes; a folder goes in prefix`}
	}
	return nil
}

// ParseEndpoint never quotes the text, which may hold a password.
func ParseEndpoint(text string) (*url.URL, error) {
	endpoint, err := url.Parse(strings.TrimSpace(text))
	switch {
	case err != nil, endpoint.Scheme != "http" && endpoint.Scheme != "https", endpoint.Host == "":
		return nil, errors.New("the endpoint must be a URL that begins with https:// or http://")
	case endpoint.User != nil:
		return nil, errors.New("the endpoint must hold no credentials")
	case cmp.Or(strings.Trim(endpoint.Path, "/"), endpoint.RawQuery, endpoint.Fragment) != "":
		return nil, errors.New("the endpoint must end with its host or port; give the bucket and the prefix by themselves")
	}
	return endpoint, nil
}

// ParsePrefix returns it with a slash at its end, unless it is empty.
func ParsePrefix(text string) (prefix string, err error) {
	for folder := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '/' }) {
		if folder == "." || folder == ".." {
			return "", fmt.Errorf("the prefix %q has a folder named %q, which stores treat differently", text, folder)
		}
		if strings.ContainsAny(folder, "*?$") || strings.ContainsFunc(folder, unicode.IsControl) {
			return "", fmt.Errorf("the prefix %q has a control character, or one of * ? $, which a policy would read as a pattern", text)
		}
		prefix += folder + "/"
	}
	return prefix, nil
}
