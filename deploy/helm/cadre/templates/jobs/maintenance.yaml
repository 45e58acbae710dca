{{- if .Values.maintenance }}
{{- $maintenance := dict "root" . "name" "maintenance" "user" "migrate" }}
apiVersion: v1
kind: Pod
metadata: {{- include "cadre.metadata" $maintenance | nindent 2 }}
spec:
  {{- include "cadre.pod" (dict "root" . "values" .Values.defaults) | nindent 2 }}
  terminationGracePeriodSeconds: 1
  containers:
    - name: maintenance
      {{- include "cadre.toolContainer" . | nindent 6 }}
      command: [sleep, infinity]
      env: {{- include "cadre.storeVariables" $maintenance | trim | nindent 8 }}
      volumeMounts: {{- include "cadre.mounts" . | nindent 8 }}
  volumes: {{- include "cadre.volumes" . | nindent 4 }}
{{- end }}
