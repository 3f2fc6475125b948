package members

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

const (
	// keptChanges is how far a watch may fall behind, at the least.
	keptChanges = 2000
	// foreignShelfLife is how long a watch may go on from what another replica has listed.
	foreignShelfLife = 10 * time.Second
)

// version is a resourceVersion: a time in microseconds, and then one digit for the replica that gave it out.
// The replicas share no counter, as that would be a write for each change.
type version uint64

const microsecond = 10

func versionAt(moment time.Time) version { return version(moment.UnixMicro() * microsecond) }

func (v version) String() string { return strconv.FormatUint(uint64(v), 10) }

// change has no before if the Member is new, and no after if it is gone.
type change struct {
	version       version
	before, after *v1alpha1.Member
}

type history struct {
	// changes has every one since oldest.
	changes        []change
	oldest, newest version
	// grown is closed at the next change.
	grown chan struct{}
}

func newHistory(replica int) history {
	now := versionAt(time.Now()) + version(replica)
	return history{oldest: now, newest: now, grown: make(chan struct{})}
}

func (h *history) tick() version {
	h.newest = max(h.newest+microsecond, versionAt(time.Now())+h.newest%microsecond)
	return h.newest
}

// record stamps after with its version.
func (h *history) record(before, after *v1alpha1.Member) {
	h.changes = append(h.changes, change{version: h.tick(), before: before, after: after})
	if after != nil {
		after.ResourceVersion = h.newest.String()
	}
	if len(h.changes) >= 2*keptChanges {
		h.oldest, h.changes = h.changes[keptChanges-1].version, slices.Clone(h.changes[keptChanges:])
	}
	close(h.grown)
	h.grown = make(chan struct{})
}

// resume returns the version after which a watch from resourceVersion has missed changes. For another replica's
// that is only a guess, which errs on the early side.
func (h *history) resume(resourceVersion string) (_ version, isOwn bool, _ error) {
	number, err := strconv.ParseUint(resourceVersion, 10, 64)
	if err != nil {
		return 0, false, apierrors.NewBadRequest("resourceVersion " + strconv.Quote(resourceVersion) + " is not one that a Member has had")
	}
	switch asked := version(number); {
	case asked%microsecond == h.newest%microsecond && h.oldest <= asked && asked <= h.newest:
		return asked, true, nil
	case time.Since(time.UnixMicro(int64(asked/microsecond))).Abs() < foreignShelfLife && asked > h.oldest:
		return asked - version(foreignShelfLife.Microseconds()*microsecond), false, nil
	default:
		return 0, false, expired(asked)
	}
}

func expired(v version) *apierrors.StatusError {
	return apierrors.NewResourceExpired("too old resource version: " + v.String())
}

func (h *history) since(last version) []change {
	at, _ := slices.BinarySearchFunc(h.changes, last+1, func(c change, v version) int { return cmp.Compare(c.version, v) })
	return h.changes[at:]
}
