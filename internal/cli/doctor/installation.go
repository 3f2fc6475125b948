package doctor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/ballast-db/ballast/internal/storageclass"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

const (
	apiService     = "v1alpha1.ballast.dev"
	server         = "ballast"
	serverSelector = "app.kubernetes.io/name=ballast-apiserver"
)

var apiServices = schema.GroupVersionResource{Group: "apiregistration.k8s.io", Version: "v1", Resource: "apiservices"}

func (v *Visit) checkHost(ctx context.Context) error {
	err := v.Host.Discovery().RESTClient().Get().AbsPath("/api").Do(ctx).Error()
	if err == nil {
		v.find(OK, "Kubernetes answers")
	}
	return err
}

func (v *Visit) checkAPIService(ctx context.Context) error {
	found, err := v.Dynamic.Resource(apiServices).Get(ctx, apiService, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		v.find(Failed, "there is no APIService %s, so Ballast is not installed", apiService).advise("install it, or check kubectl's context")
		return nil
	} else if err != nil {
		return err
	}
	var service struct {
		Spec   struct{ Service struct{ Namespace string } }
		Status struct{ Conditions []metav1.Condition }
	}
	encoded, _ := found.MarshalJSON() // It came as JSON.
	if err := json.Unmarshal(encoded, &service); err != nil {
		return err
	}
	v.system = cmp.Or(service.Spec.Service.Namespace, v.system)
	if available := cmp.Or(meta.FindStatusCondition(service.Status.Conditions, "Available"), &metav1.Condition{}); available.Status != metav1.ConditionTrue {
		v.find(Failed, "APIService %s is not available: %s", apiService, available.Message).advise(
			"the databases go on serving, but none fails over, and no namespace can be deleted. If Ballast's pods are ready, let kube-apiserver reach their port 8443")
	} else {
		v.find(OK, "APIService %s is available", apiService)
	}
	return nil
}

func (v *Visit) checkServers(ctx context.Context) error {
	set, err := v.Host.AppsV1().StatefulSets(v.system).Get(ctx, server, metav1.GetOptions{})
	if err != nil {
		return err
	}
	pods, err := v.Host.CoreV1().Pods(v.system).List(ctx, metav1.ListOptions{LabelSelector: serverSelector})
	if err != nil {
		return err
	}
	wanted, ready := int(*set.Spec.Replicas), 0
	for _, pod := range pods.Items {
		if cause := whyUnready(&pod); cause == "" {
			ready++
		} else {
			v.find(Warning, "pod %s is not ready: %s", pod.Name, cause).advise("kubectl -n %s describe pod %s; kubectl -n %[1]s logs %[2]s", v.system, pod.Name)
		}
	}
	switch {
	case wanted == 0:
		v.find(Failed, "StatefulSet %s/%s is scaled to zero", v.system, server).advise("kubectl -n %s scale statefulset %s --replicas N, with as many as it had", v.system, server)
	case ready <= wanted/2:
		v.find(Failed, "Ballast has %d/%d replicas ready, and it needs most", ready, wanted).advise("kubectl -n %s events", v.system)
	case ready < 3:
		v.find(Warning, "Ballast has %d/%d replicas ready", ready, wanted).advise("it takes three to fail over when one of their own nodes is lost")
	default:
		v.find(OK, "Ballast has %d/%d replicas ready", ready, wanted)
	}
	return nil
}

func whyUnready(pod *corev1.Pod) string {
	for _, container := range pod.Status.ContainerStatuses {
		if waiting := container.State.Waiting; waiting != nil {
			return strings.TrimSuffix(waiting.Reason+": "+waiting.Message, ": ")
		}
	}
	for _, kind := range []corev1.PodConditionType{corev1.PodScheduled, corev1.PodReady} {
		at := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind })
		if at < 0 {
			return "it is new"
		} else if condition := pod.Status.Conditions[at]; condition.Status != corev1.ConditionTrue {
			return cmp.Or(condition.Message, "its node does not answer")
		}
	}
	return ""
}

func (v *Visit) checkStorageClasses(ctx context.Context) error {
	classes, err := v.Host.StorageV1().StorageClasses().List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, class := range classes.Items {
		if storageclass.IsDefault(&class) {
			v.find(OK, "the default StorageClass is %s", class.Name)
			return nil
		}
	}
	v.find(Warning, "no StorageClass is the default, so a Cluster that names none gets no volumes").advise(
		"kubectl annotate storageclass NAME storageclass.kubernetes.io/is-default-class=true")
	return nil
}

// checkDefinitions is also a real request, which fails where an APIService only looks available, as with a wrong caBundle.
func (v *Visit) checkDefinitions(ctx context.Context) error {
	definitions, err := v.Ballast.ClusterDefinitions().List(ctx, metav1.ListOptions{})
	switch {
	case apierrors.IsServiceUnavailable(err):
		return fmt.Errorf("kube-apiserver gets no answer from APIService %s, which is for whoever runs Ballast to mend: %w", apiService, err)
	case apierrors.IsNotFound(err):
		return errors.New("Kubernetes does not serve it, so it is not installed") //nolint:staticcheck // It is a name.
	case err != nil:
		return err
	}
	usable := 0
	for _, definition := range definitions.Items {
		if available := meta.FindStatusCondition(definition.Status.Conditions, v1alpha1.ConditionAvailable); available == nil || available.Status == metav1.ConditionTrue {
			usable++
		} else {
			v.find(Warning, "definition %s cannot be used: %s", definition.Name, available.Message)
		}
	}
	v.find(OK, "the API answers, and has %d engines", usable)
	return nil
}
