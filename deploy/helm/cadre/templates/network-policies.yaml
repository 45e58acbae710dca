{{/* The release's pods of some components. It takes `root` and `names`. */}}
{{- define "cadre.peers" -}}
- podSelector:
    matchLabels: {{- include "cadre.selectorLabels" .root | nindent 6 }}
    matchExpressions:
      - { key: app.kubernetes.io/component, operator: In, values: {{ toJson .names }} }
{{- end }}

{{/* Up to a policy's rules. */}}
{{- define "cadre.policy" -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "cadre.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "cadre.selector" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
{{- end }}

{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
{{- $services := include "cadre.services" . | fromYaml }}
{{- $stores := include "cadre.stores" . | fromYaml }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "cadre.metadata" (dict "root" . "name" "default-deny") | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "cadre.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  egress: {{ toJson $policy.dns }}

{{- range $name := $stores.nats.clients }}
{{- $service := get $services $name | default dict }}
---
{{ include "cadre.policy" (dict "root" $ "name" $name) }}
  ingress:
    {{- if and $service $policy.prometheus }}
    - from: {{ toJson $policy.prometheus }}
      ports: [{ port: 8080 }]
    {{- end }}
    {{- if eq $name "gateway" }}
    - from: {{ toJson $policy.clients }}
      ports: [{ port: 8080 }, { port: 8081 }]
    - from: {{- include "cadre.peers" (dict "root" $ "names" (list "apply")) | nindent 8 }}
      ports: [{ port: 8080 }]
    - from:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: {{ include "cadre.runNamespace" $ | quote }} }
          podSelector:
            matchLabels: {{- include "cadre.selector" (dict "root" $ "name" "run") | nindent 14 }}
      ports: [{ port: 8082 }]
    {{- end }}
  egress:
    {{- $rules := $service.egress | default list }}
    {{- if $service.outside }}{{ $rules = concat $rules $policy.outside }}{{ end }}
    {{- if $service.runs }}{{ $rules = concat $rules $policy.apiServer }}{{ end }}
    {{- range $id, $store := $stores }}
    {{- if and (has $name $store.clients) $store.bundled }}
    - to: {{- include "cadre.peers" (dict "root" $ "names" (list $id)) | nindent 8 }}
      ports: [{{ range $store.ports }}{ port: {{ . }} }, {{ end }}]
    {{- else if has $name $store.clients }}
    {{- $rules = concat $rules (get $policy.external $id) }}
    {{- end }}
    {{- end }}
    {{- range $rules }}
    - {{ toJson . }}
    {{- end }}
{{- end }}

{{- range $name, $store := $stores }}
{{- if $store.bundled }}
---
{{ include "cadre.policy" (dict "root" $ "name" $name) }}
  ingress:
    - from: {{- include "cadre.peers" (dict "root" $ "names" $store.clients) | nindent 8 }}
      ports: [{{ range $store.ports }}{ port: {{ . }} }, {{ end }}]
    {{- if eq $name "nats" }}
    {{- $peers := include "cadre.peers" (dict "root" $ "names" (list "nats")) }}
    - from: {{- $peers | nindent 8 }}
      ports: [{ port: 6222 }]
  egress:
    - to: {{- $peers | nindent 8 }}
      ports: [{ port: 6222 }]
    {{- end }}
{{- end }}
{{- end }}
---
{{ include "cadre.policy" (dict "root" . "name" "apply") }}
  egress:
    - to: {{- include "cadre.peers" (dict "root" . "names" (list "gateway")) | nindent 8 }}
      ports: [{ port: 8080 }]
{{- end }}
