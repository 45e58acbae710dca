{{/* What every pod has. It takes `root`, `values` with the pod's placement, and `user`. */}}
{{- define "cadre.pod" -}}
{{- $user := .user | default 1000 -}}
# Service links would set variables such as CADRE_NATS_PORT.
enableServiceLinks: false
automountServiceAccountToken: {{ .token | default false }}
securityContext:
  runAsNonRoot: true
  runAsUser: {{ $user }}
  runAsGroup: {{ $user }}
  fsGroup: {{ $user }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: { type: RuntimeDefault }
{{- with .root.Values.images.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range $key, $value := pick .values "nodeSelector" "tolerations" "affinity" "priorityClassName" "runtimeClassName" }}
{{- if $value }}
{{ $key }}: {{ toJson $value }}
{{- end }}
{{- end }}
{{- end }}

{{/* What every container has. It takes `root`, `image` and `resources`. */}}
{{- define "cadre.container" -}}
image: {{ quote .image }}
imagePullPolicy: {{ .root.Values.images.pullPolicy }}
resources: {{ toJson .resources }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end }}

{{/* A container of the services' image that is no service. It takes the root. */}}
{{- define "cadre.toolContainer" -}}
{{- $image := include "cadre.image" (dict "root" . "name" "services") -}}
{{- include "cadre.container" (dict "root" . "image" $image "resources" .Values.defaults.resources) -}}
{{- end }}

{{- define "cadre.spread" -}}
topologySpreadConstraints:
  {{- range list "topology.kubernetes.io/zone" "kubernetes.io/hostname" }}
  - topologyKey: {{ . }}
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {{- include "cadre.selector" $ | nindent 8 }}
  {{- end }}
{{- end }}

{{- define "cadre.disruptionBudget" -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "cadre.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "cadre.selector" . | nindent 6 }}
{{- end }}

{{/* It takes `size`, `storageClass` and `accessMode`. */}}
{{- define "cadre.claim" -}}
accessModes: [{{ .accessMode | default "ReadWriteOnce" }}]
resources:
  requests: { storage: {{ quote .size }} }
{{- with .storageClass }}
storageClassName: {{ quote . }}
{{- end }}
{{- end }}

{{/* The volumes of every pod that runs `cadre`, and their mounts. Both take the root. */}}
{{- define "cadre.volumes" -}}
- { name: tmp, emptyDir: {} }
{{- with .Values.caBundle.configMap }}
- name: ca
  configMap:
    name: {{ quote . }}
    items: [{ key: {{ quote $.Values.caBundle.key }}, path: ca.crt }]
{{- end }}
{{- end }}

{{- define "cadre.mounts" -}}
- { name: tmp, mountPath: /tmp }
{{- if .Values.caBundle.configMap }}
- { name: ca, mountPath: /etc/cadre/ca, readOnly: true }
{{- end }}
{{- end }}
