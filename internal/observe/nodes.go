package observe

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/internal/plan"
)

const byNode = "node"

// nodes knows which nodes are cordoned or lost, and keeps nothing else about them.
type nodes struct{ informer cache.SharedIndexInformer }

func newNodes(host kubernetes.Interface, changed func(node string)) (*nodes, error) {
	informer := coreinformers.NewNodeInformer(host, 0, nil)
	if err := informer.SetTransform(trimNode); err != nil {
		return nil, err
	}
	announce := func(object any) {
		if name, err := cache.DeletionHandlingObjectToName(object); err == nil {
			changed(name.Name)
		}
	}
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    announce,
		DeleteFunc: announce,
		UpdateFunc: func(before, after any) {
			if describeNode(before.(*corev1.Node)) != describeNode(after.(*corev1.Node)) {
				announce(after)
			}
		},
	})
	return &nodes{informer: informer}, err
}

func trimNode(object any) (any, error) {
	node, ok := object.(*corev1.Node)
	if !ok {
		return object, nil
	}
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: node.Name, ResourceVersion: node.ResourceVersion},
		Spec:       corev1.NodeSpec{Unschedulable: node.Spec.Unschedulable, Taints: node.Spec.Taints},
	}, nil
}

func describeNode(node *corev1.Node) plan.Node {
	return plan.Node{
		Cordoned: node.Spec.Unschedulable,
		Lost:     slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == corev1.TaintNodeUnreachable }),
	}
}

// of describes the nodes of the pods among children.
func (n *nodes) of(children []plan.Object) (map[string]plan.Node, error) {
	described := map[string]plan.Node{}
	for _, child := range children {
		pod, ok := child.(*corev1.Pod)
		if !ok || pod.Spec.NodeName == "" {
			continue
		}
		node, exists, err := n.informer.GetStore().GetByKey(pod.Spec.NodeName)
		if err != nil {
			return nil, err
		}
		described[plan.NodeKey(pod)] = plan.Node{Lost: true}
		if exists {
			described[plan.NodeKey(pod)] = describeNode(node.(*corev1.Node))
		}
	}
	return described, nil
}
