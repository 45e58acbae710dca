{{/*
A store's Services, and its StatefulSet up to the pod's containers. It takes `root`, `name`,
`ports` by name, and optionally `replicas`, `user` and `checksum`. The data is the volume `data`.
*/}}
{{- define "cadre.store" -}}
{{- $values := get .root.Values .name -}}
{{- range $isHeadless := list false true }}
---
apiVersion: v1
kind: Service
metadata: {{- include "cadre.metadata" (dict "root" $.root "name" $.name "id" (ternary (print $.name "-pods") "" $isHeadless)) | nindent 2 }}
spec:
  {{- if $isHeadless }}
  clusterIP: None
  publishNotReadyAddresses: true
  {{- end }}
  selector: {{- include "cadre.selector" $ | nindent 4 }}
  ports:
    {{- range $name, $port := $.ports }}
    - { name: {{ $name }}, port: {{ $port }}, appProtocol: tcp }
    {{- end }}
{{- end }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "cadre.metadata" . | nindent 2 }}
spec:
  serviceName: {{ include "cadre.name" . }}-pods
  replicas: {{ .replicas | default 1 }}
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "cadre.selector" . | nindent 6 }}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: { name: data }
      spec: {{- include "cadre.claim" $values.storage | nindent 8 }}
  template:
    metadata:
      labels: {{- include "cadre.selector" . | nindent 8 }}
      {{- with .checksum }}
      annotations: { checksum/config: {{ quote . }} }
      {{- end }}
    spec:
      {{- include "cadre.pod" (dict "root" .root "values" $values "user" .user) | nindent 6 }}
      terminationGracePeriodSeconds: 60
      containers:
        - name: {{ .name }}
          {{- include "cadre.container" (dict "root" .root "image" (get .root.Values.images .name) "resources" $values.resources) | nindent 10 }}
          ports:
            {{- range $name, $port := .ports }}
            - { name: {{ $name }}, containerPort: {{ $port }} }
            {{- end }}
{{- end }}
