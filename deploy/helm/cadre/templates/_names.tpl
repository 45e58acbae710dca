{{/* Short enough for the longest suffix, and for a StatefulSet's revision label. */}}
{{- define "cadre.fullname" -}}
{{- $own := ternary .Release.Name (print .Release.Name "-cadre") (contains "cadre" .Release.Name) -}}
{{- .Values.fullnameOverride | default $own | trunc 40 | trimSuffix "-" -}}
{{- end }}

{{- define "cadre.selectorLabels" -}}
app.kubernetes.io/name: cadre
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "cadre.labels" -}}
{{ include "cadre.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ print .Chart.Name "-" .Chart.Version | replace "+" "_" }}
{{- end }}

{{/* The templates that take `root` and `name` are about one component, such as the gateway. */}}
{{- define "cadre.name" -}}
{{ include "cadre.fullname" .root }}-{{ .name }}
{{- end }}

{{- define "cadre.selector" -}}
{{ include "cadre.selectorLabels" .root }}
app.kubernetes.io/component: {{ .name }}
{{- end }}

{{/* `id` replaces the component in the object's name. */}}
{{- define "cadre.metadata" -}}
name: {{ include "cadre.fullname" .root }}-{{ .id | default .name }}
namespace: {{ .namespace | default .root.Release.Namespace | quote }}
labels:
  {{- include "cadre.labels" .root | nindent 2 }}
  app.kubernetes.io/component: {{ .name }}
{{- end }}

{{- define "cadre.host" -}}
{{ include "cadre.name" . }}.{{ .root.Release.Namespace }}.svc.{{ .root.Values.clusterDomain }}
{{- end }}

{{- define "cadre.image" -}}
{{- $images := .root.Values.images -}}
{{ trimSuffix "/" $images.registry }}/cadre-{{ .name }}:{{ $images.tag | default .root.Chart.AppVersion }}
{{- end }}

{{- define "cadre.runNamespace" -}}
{{- $parts := list .Release.Namespace (include "cadre.fullname" .) | uniq -}}
{{- .Values.runs.namespace | default (print (join "-" $parts | trunc 58) "-runs") -}}
{{- end }}

{{- define "cadre.publicUrl" -}}
{{- $ingress := .Values.ingress -}}
{{- .Values.publicUrl | default (ternary (print "https://" $ingress.host) "" $ingress.enabled) -}}
{{- end }}

{{/* As YAML: for each service, what it does and how it is deployed. */}}
{{- define "cadre.services" -}}
{{- $services := .Files.Get "services.yaml" | fromYaml -}}
{{- range $name, $service := $services -}}
{{- $own := get $.Values.services $name | default dict -}}
{{- $_ := mergeOverwrite $service (deepCopy $.Values.defaults) (deepCopy $own) -}}
{{- end -}}
{{- toYaml $services -}}
{{- end }}

{{/* As YAML: for each store in use, whether the chart installs it, its ports and its clients. */}}
{{- define "cadre.stores" -}}
{{- $everyone := concat (.Files.Get "services.yaml" | fromYaml | keys | sortAlpha) (list "migrate" "maintenance") -}}
nats:
  bundled: {{ not .Values.nats.external.url }}
  ports: [4222, 8222]
  clients: {{ toJson $everyone }}
postgresql:
  bundled: {{ not .Values.postgresql.external.urlSecret }}
  ports: [5432]
  clients: [projector, migrate]
{{- if or .Values.eventstore.enabled .Values.eventstore.external.urlSecret }}
eventstore:
  bundled: {{ not .Values.eventstore.external.urlSecret }}
  ports: [2113]
  clients: {{ toJson $everyone }}
{{- end }}
{{- end }}
