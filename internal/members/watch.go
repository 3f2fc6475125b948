package members

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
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
	initial, last := t.list(query.Namespace)
	if query.ResourceVersion != "" {
		var err error
		if last, err = t.resume(query.ResourceVersion); err != nil {
			t.countWatcher(-1)
			return nil, err
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	w := &watcher{Query: query, done: ctx.Done(), stop: cancel, events: make(chan watch.Event)}
	go func() {
		defer t.countWatcher(-1)
		defer close(w.events)
		if query.Initial {
			w.sendAll(initial, last)
		}
		t.feed(w, last)
	}()
	return w, nil
}

func (t *Tracker) resume(resourceVersion string) (version, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.history.resume(resourceVersion)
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

func (w *watcher) sendAll(members []*v1alpha1.Member, at version) {
	for _, member := range members {
		w.sendChange(change{after: member})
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
