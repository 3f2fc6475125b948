package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// Plan is the answer to a Cluster that is posted to the plan subresource. It says what Ballast would do if
// that Cluster were created, or replaced the one of its name, and every step worked. Nothing is changed or stored.
type Plan struct {
	metav1.TypeMeta `json:",inline"`
	// Standard object metadata. The name is the Cluster's.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// status is what would happen.
	// +required
	Status PlanStatus `json:"status"`
}

// PlanStatus is what a change to a Cluster would bring about.
type PlanStatus struct {
	// new is true when there is no Cluster of this name yet.
	// +optional
	New bool `json:"new,omitempty"`
	// changes are the fields of the spec that differ from the stored one's, after defaults and admission.
	// +optional
	// +listType=atomic
	Changes []FieldChange `json:"changes,omitempty"`
	// steps are in the order in which they would be taken. They include what is left of earlier changes.
	// +optional
	// +listType=atomic
	Steps []PlanStep `json:"steps,omitempty"`
	// restarts names the members that would restart, in order.
	// +optional
	// +listType=atomic
	Restarts []string `json:"restarts,omitempty"`
	// switchover is true when a primary would move.
	// +optional
	Switchover bool `json:"switchover,omitempty"`
	// deletions describes the data that would be deleted, now or as a later result.
	// +optional
	// +listType=atomic
	Deletions []string `json:"deletions,omitempty"`
	// waits are what the Cluster would still be waiting for after the last step.
	// +optional
	// +listType=atomic
	Waits []Wait `json:"waits,omitempty"`
}

// FieldChange is one value that differs.
type FieldChange struct {
	// path is the field, such as "spec.parameters.work_mem" or "spec.accounts[reports].role".
	// +required
	Path string `json:"path"`
	// from is its value now, as JSON. It is empty if the field is not set.
	// +optional
	From string `json:"from,omitempty"`
	// to is its value after the change, in the same form.
	// +optional
	To string `json:"to,omitempty"`
}

// PlanStep is one thing that Ballast would do.
type PlanStep struct {
	// action is the kind of step.
	// +required
	Action PlanAction `json:"action"`
	// member is the one that it acts on, if any. For a switchover that is the new primary.
	// +optional
	Member string `json:"member,omitempty"`
	// description says it in words.
	// +required
	Description string `json:"description"`
}

// PlanAction is a kind of step.
// +enum
type PlanAction string

const (
	// PlanCreate makes an object, or the database.
	PlanCreate PlanAction = "Create"
	// PlanUpdate changes an object.
	PlanUpdate PlanAction = "Update"
	// PlanDelete deletes an object.
	PlanDelete PlanAction = "Delete"
	// PlanRunJob runs a Job.
	PlanRunJob PlanAction = "RunJob"
	// PlanStart starts a member that does not run.
	PlanStart PlanAction = "Start"
	// PlanStop stops a member, and keeps its volume.
	PlanStop PlanAction = "Stop"
	// PlanReload has a member's running engine take other settings.
	PlanReload PlanAction = "Reload"
	// PlanResize changes a running member's resources.
	PlanResize PlanAction = "Resize"
	// PlanRestart restarts a member.
	PlanRestart PlanAction = "Restart"
	// PlanSwitchover moves a primary.
	PlanSwitchover PlanAction = "Switchover"
	// PlanWait waits for the maintenance window.
	PlanWait PlanAction = "Wait"
)
