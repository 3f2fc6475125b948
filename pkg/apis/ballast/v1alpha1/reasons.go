package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// CauseUnderWay marks the timeout of an operation that has begun, and so need not be asked for again.
const CauseUnderWay metav1.CauseType = "UnderWay"

// Reasons in a Cluster's conditions and waits. docs/clusters.md explains them, and a later release may add more.
const (
	ReasonReady   = "Ready"
	ReasonHealthy = "Healthy"
	ReasonSettled = "Settled"

	ReasonStarting        = "Starting"
	ReasonRestoring       = "Restoring"
	ReasonScaling         = "Scaling"
	ReasonRestarting      = "Restarting"
	ReasonReloading       = "Reloading"
	ReasonResizing        = "Resizing"
	ReasonAwaitingWindow  = "AwaitingWindow"
	ReasonVolumeGrowing   = "VolumeGrowing"
	ReasonStopping        = "Stopping"
	ReasonStopped         = "Stopped"
	ReasonPaused          = "Paused"
	ReasonChangingPrimary = "ChangingPrimary"
	ReasonRebuilding      = "Rebuilding"
	ReasonAccountsPending = "AccountsPending"
	ReasonJobRunning      = "JobRunning"
	ReasonDeleting        = "Deleting"

	ReasonDefinitionUnusable  = "DefinitionUnusable"
	ReasonRecoveryCopyFailing = "RecoveryCopyFailing"
	ReasonSiteUnreachable     = "SiteUnreachable"
	ReasonNameTaken           = "NameTaken"
	ReasonStepFailed          = "StepFailed"
	ReasonStorageClassMissing = "StorageClassMissing"
	ReasonImageUnavailable    = "ImageUnavailable"
	ReasonUnschedulable       = "Unschedulable"
	ReasonPodRefused          = "PodRefused"
	ReasonContainerFailing    = "ContainerFailing"
	ReasonMemberFailing       = "MemberFailing"
	ReasonMemberDown          = "MemberDown"
	ReasonNetworkFailing      = "NetworkFailing"
	ReasonNoPrimary           = "NoPrimary"
	ReasonMountFailing        = "MountFailing"
	ReasonConfigRefused       = "ConfigRefused"
	ReasonSecretUnusable      = "SecretUnusable"
	ReasonAccountsFailing     = "AccountsFailing"
	ReasonJobFailing          = "JobFailing"
	ReasonMembersLeftOut      = "MembersLeftOut"
	ReasonVolumeFull          = "VolumeFull"
	ReasonVolumeCannotGrow    = "VolumeCannotGrow"

	ReasonVolumeNearlyFull = "VolumeNearlyFull"

	// Those of BackedUp. A store's own failures have theirs.
	ReasonRestorable     = "Restorable"
	ReasonNoBackupYet    = "NoBackupYet"
	ReasonArchiveFailing = "ArchiveFailing"
	ReasonLogBroken      = "LogBroken"
	ReasonBackupFailed   = "BackupFailed"
	ReasonDrillFailed    = "DrillFailed"
)
