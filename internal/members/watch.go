package members

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// Query says what to watch.
type Query struct {
	Namespace string
	Matches   func(*v1alpha1.Member) bool
	// ResourceVersion is where to go on from. Without one the watch begins now.
	ResourceVersion string
	// Initial has every Member sent first, and Bookmark marks the end of those.
	Initial, Bookmark bool
}

// Watch sends the changes until ctx ends, or it is stopped. The Members in its events are the receiver's own.
func (t *Tracker) Watch(ctx context.Context, query Query) (watch.Interface, error) {
	t.countWatcher(+1)
	opening, last, err := t.begin(query)
	if err != nil {
		t.countWatcher(-1)
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	w := &watcher{Query: query, done: ctx.Done(), stop: cancel, events: make(chan watch.Event)}
	go func() {
		defer t.countWatcher(-1)
		defer close(w.events)
		w.open(opening, last)
		t.feed(w, last)
	}()
	return w, nil
}

// begin returns what a watch is told first, and the version that it has then reached.
func (t *Tracker) begin(query Query) (opening []change, _ version, _ error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	current := t.current(query.Namespace)
	if query.Initial {
		for _, member := range current {
			opening = append(opening, change{after: member})
		}
	}
	if query.ResourceVersion == "" {
		return opening, t.history.tick(), nil
	}
	last, isOwn, err := t.history.resume(query.ResourceVersion)
	if isOwn || err != nil {
		return nil, last, err
	}
	// Another replica may have seen what this one has not, so the watch is told of all that has lately gone, and all that there is.
	settled := sets.New[types.UID]()
	for _, member := range current {
		if query.Matches(member) {
			settled.Insert(member.UID)
		}
	}
	for _, missed := range t.history.since(last) {
		if gone := missed.before; gone != nil && query.Matches(gone) && !settled.Has(gone.UID) {
			settled.Insert(gone.UID)
			opening = append(opening, change{version: missed.version, before: gone})
		}
	}
	for _, member := range current {
		opening = append(opening, change{before: member, after: member})
	}
	return opening, t.history.tick(), nil
}

func (t *Tracker) countWatcher(more int) {
	t.staleMutex.Lock()
	defer t.staleMutex.Unlock()
	t.watchers += more
}

// feed goes at the watcher's own pace, so a slow one holds up nobody.
func (t *Tracker) feed(w *watcher, last version) {
	for {
		t.mutex.Lock()
		changes, isLost, grown := t.history.since(last), last < t.history.oldest, t.history.grown
		t.mutex.Unlock()
		if isLost {
			w.send(watch.Error, &expired(last).ErrStatus)
			return
		}
		for _, change := range changes {
			w.sendChange(change)
			last = change.version
		}
		select {
		case <-grown:
		case <-w.done:
			return
		}
	}
}

type watcher struct {
	Query
	done   <-chan struct{}
	stop   func()
	events chan watch.Event
}

func (w *watcher) Stop()                          { w.stop() }
func (w *watcher) ResultChan() <-chan watch.Event { return w.events }

func (w *watcher) send(kind watch.EventType, object runtime.Object) {
	select {
	case w.events <- watch.Event{Type: kind, Object: object}:
	case <-w.done:
	}
}

func (w *watcher) open(opening []change, at version) {
	for _, change := range opening {
		w.sendChange(change)
	}
	if w.Bookmark {
		w.send(watch.Bookmark, &v1alpha1.Member{ObjectMeta: metav1.ObjectMeta{
			ResourceVersion: at.String(), Annotations: map[string]string{metav1.InitialEventsAnnotationKey: "true"},
		}})
	}
}

// sendChange has a Member that stops matching the selectors look deleted.
func (w *watcher) sendChange(c change) {
	sees := func(m *v1alpha1.Member) bool { return m != nil && isIn(w.Namespace, m.Namespace) && w.Matches(m) }
	switch saw := sees(c.before); {
	case saw && sees(c.after):
		w.send(watch.Modified, c.after.DeepCopy())
	case saw:
		gone := c.before.DeepCopy()
		gone.ResourceVersion = c.version.String()
		w.send(watch.Deleted, gone)
	case sees(c.after):
		w.send(watch.Added, c.after.DeepCopy())
	}
}
