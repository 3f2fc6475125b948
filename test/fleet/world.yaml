# What keeps a fleet's pods, claims and Services away from the lab's scheduler, provisioner and nodes.
apiVersion: v1
kind: Node
metadata: {name: simulated}
spec:
  taints: [{key: lab.ballast.dev/simulated, effect: NoSchedule}]
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: simulated, namespace: kube-node-lease}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: simulated}
spec:
  reinvocationPolicy: Never
  matchConstraints:
    namespaceSelector:
      matchLabels: {lab.ballast.dev/simulated: "true"}
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods, persistentvolumeclaims]}
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: '[JSONPatch{op: "add", path: request.kind.kind == "Pod" ? "/spec/nodeName" : "/spec/volumeName", value: "simulated"}]'
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: simulated}
spec: {policyName: simulated}
