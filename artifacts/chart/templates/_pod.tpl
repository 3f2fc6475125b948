{{/* What the server's pods and the uninstall Job share. They meet the restricted profile. */}}
{{- define "ballast.pod" -}}
serviceAccountName: ballast
enableServiceLinks: false
priorityClassName: {{ .Values.priorityClassName | default "ballast" | quote }}
imagePullSecrets: {{ toJson .Values.images.pullSecrets }}
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
securityContext:
  runAsNonRoot: true
  {{- with .Values.runAsUser }}
  runAsUser: {{ int . }}
  runAsGroup: {{ int . }}
  fsGroup: {{ int . }}
  {{- end }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "ballast.container" -}}
image: {{ required "set images.server and images.agent, or take the chart that 'make dist' builds" .Values.images.server | quote }}
imagePullPolicy: IfNotPresent
env:
- name: POD_NAMESPACE
  valueFrom:
    fieldRef: {fieldPath: metadata.namespace}
- name: POD_NAME
  valueFrom:
    fieldRef: {fieldPath: metadata.name}
- name: POD_UID
  valueFrom:
    fieldRef: {fieldPath: metadata.uid}
# The heap is mostly caches, so letting it double between collections would cost much and save little.
- {name: GOGC, value: "30"}
resources: {{ toJson .Values.resources }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
terminationMessagePolicy: FallbackToLogsOnError
{{- end }}
