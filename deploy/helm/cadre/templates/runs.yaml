{{- $namespace := include "cadre.runNamespace" . }}
{{- $run := dict "root" . "name" "run" "namespace" $namespace }}
{{- if .Values.runs.createNamespace }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ quote $namespace }}
  labels:
    {{- include "cadre.labels" . | nindent 4 }}
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
{{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "cadre.metadata" $run | nindent 2 }}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "cadre.metadata" $run | nindent 2 }}
rules:
  - { apiGroups: [batch], resources: [jobs], verbs: [create, delete] }
  - { apiGroups: [''], resources: [pods], verbs: [list] }
  - { apiGroups: [''], resources: [secrets], verbs: [create] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "cadre.metadata" $run | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "cadre.name" $run }}
subjects:
  {{- range $name, $service := include "cadre.services" . | fromYaml }}
  {{- if $service.runs }}
  - kind: ServiceAccount
    name: {{ include "cadre.fullname" $ }}-{{ $name }}
    namespace: {{ quote $.Release.Namespace }}
  {{- end }}
  {{- end }}
---
# This one is the sandbox's wall, so `networkPolicy.enabled` does not turn it off. A run is
# given the gateway's address, and gets no DNS, through which it could send what it has read.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "cadre.metadata" $run | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "cadre.selector" $run | nindent 6 }}
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: {{ quote .Release.Namespace }} }
          podSelector:
            matchLabels: {{- include "cadre.selector" (dict "root" . "name" "gateway") | nindent 14 }}
      ports: [{ port: 8082 }]
