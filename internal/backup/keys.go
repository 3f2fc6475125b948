package backup

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"filippo.io/age"
)

// ErrWrongKey is in the error for a backup that the keys cannot decrypt.
var ErrWrongKey = errors.New("the key of the backup is missing")

// Keys encrypt with the first, and decrypt with any, so a new key goes in front. With none, nothing is encrypted.
type Keys []*age.X25519Identity

// ParseKeys reads what age-keygen writes, once or several times over. Its errors never quote the text.
func ParseKeys(text string) (keys Keys, err error) {
	identities, err := age.ParseIdentities(strings.NewReader(strings.TrimSpace(text)))
	if err != nil {
		return nil, errors.New("the encryption key must be as age-keygen writes it: lines that begin with AGE-SECRET-KEY-1, and comments")
	}
	for _, identity := range identities {
		key, is := identity.(*age.X25519Identity)
		if !is {
			return nil, errors.New("the encryption key must begin with AGE-SECRET-KEY-1; post-quantum keys are not supported")
		}
		keys = append(keys, key)
	}
	return keys, nil
}

type unencrypted struct{ io.Writer }

func (unencrypted) Close() error { return nil }

func (k Keys) encrypt(to io.Writer) (plain io.WriteCloser, recipient string, err error) {
	if len(k) == 0 {
		return unencrypted{to}, "", nil
	}
	plain, err = age.Encrypt(to, k[0].Recipient())
	return plain, k[0].Recipient().String(), err
}

func (k Keys) decrypt(from io.Reader, recipient string) (io.Reader, error) {
	if recipient == "" {
		return from, nil
	}
	for _, key := range k {
		if key.Recipient().String() == recipient {
			return age.Decrypt(from, key)
		}
	}
	return nil, fmt.Errorf("%w: it is encrypted for the public key %s", ErrWrongKey, recipient)
}

// decryptWithAny is for the log, which does not say whom it is for.
func (k Keys) decryptWithAny(from io.Reader) (io.Reader, error) {
	var identities []age.Identity
	for _, key := range k {
		identities = append(identities, key)
	}
	plain, err := age.Decrypt(from, identities...)
	if _, isUnmatched := errors.AsType[*age.NoIdentityMatchError](err); isUnmatched || len(k) == 0 {
		return nil, fmt.Errorf("%w: the log is encrypted for another", ErrWrongKey)
	}
	return plain, err
}
