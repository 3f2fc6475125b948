// Package site is the controller that says whether each Site can be reached.
package site

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/record"

	"github.com/ballast-db/ballast/internal/reconcile"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/site"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/generated/clientset/versioned"
	"github.com/ballast-db/ballast/pkg/generated/informers/externalversions"
	informers "github.com/ballast-db/ballast/pkg/generated/informers/externalversions/ballast/v1alpha1"
)

// Directory is what the controller asks of a site.Directory.
type Directory interface {
	VerdictOn(*v1alpha1.Site) (site.Verdict, bool)
	Subscribe(changed func(site string))
}

// Config is what the controller needs. The caller starts Informers, and runs Directory.
type Config struct {
	Ballast   versioned.Interface
	Informers externalversions.SharedInformerFactory
	Directory Directory
	Recorder  record.EventRecorder
}

// Controller writes the Directory's verdicts into the Sites' status.
type Controller struct {
	config Config
	sites  informers.SiteInformer
	queue  *reconcile.Queue
}

// New returns a controller that does nothing until Run.
func New(config Config) (*Controller, error) {
	c := &Controller{config: config, sites: config.Informers.Ballast().V1alpha1().Sites()}
	c.queue = reconcile.NewQueue("site", "site", c.sync)
	config.Directory.Subscribe(c.enqueue)
	_, err := c.sites.Informer().AddEventHandler(reconcile.OnChange(func(changed *v1alpha1.Site) { c.enqueue(changed.Name) }))
	return c, err
}

func (c *Controller) enqueue(name string) { c.queue.Add(cache.ObjectName{Name: name}) }

// Run writes until ctx ends. It can then be called again.
func (c *Controller) Run(ctx context.Context) {
	if !cache.WaitForNamedCacheSyncWithContext(ctx, c.sites.Informer().HasSynced) {
		return
	}
	all, _ := c.sites.Lister().List(labels.Everything()) // A cache cannot fail.
	for _, each := range all {
		c.enqueue(each.Name)
	}
	c.queue.Run(ctx, 1)
}

// sync leaves the status alone while there is no verdict, so that a restart of Ballast writes nothing.
func (c *Controller) sync(ctx context.Context, name cache.ObjectName) error {
	stored, err := c.sites.Lister().Get(name.Name)
	if apierrors.IsNotFound(err) {
		return nil
	}
	verdict, isKnown := c.config.Directory.VerdictOn(stored)
	if !isKnown {
		return nil
	}
	ready := metav1.Condition{
		Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse, Reason: verdict.Reason, Message: verdict.Message, ObservedGeneration: stored.Generation,
	}
	severity := corev1.EventTypeWarning
	if verdict.Reason == site.ReasonReachable {
		ready.Status, severity = metav1.ConditionTrue, corev1.EventTypeNormal
	}
	updated := stored.DeepCopy()
	updated.Status.ObservedGeneration = stored.Generation
	updated.Status.KubernetesVersion = cmp.Or(verdict.KubernetesVersion, stored.Status.KubernetesVersion)
	if meta.SetStatusCondition(&updated.Status.Conditions, ready); equality.Semantic.DeepEqual(updated.Status, stored.Status) {
		return nil
	}
	if _, err := c.config.Ballast.BallastV1alpha1().Sites().UpdateStatus(ctx, updated, metav1.UpdateOptions{FieldManager: render.FieldManager}); err != nil {
		return err
	}
	if was := meta.FindStatusCondition(stored.Status.Conditions, ready.Type); was == nil || was.Message != ready.Message {
		c.config.Recorder.Event(stored, severity, ready.Reason, ready.Message)
	}
	return nil
}
