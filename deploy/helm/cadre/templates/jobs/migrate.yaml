{{- define "cadre.migratePod" -}}
containers:
  - name: migrate
    {{- include "cadre.toolContainer" . | nindent 4 }}
    args: [migrate, --wait]
    env: {{- include "cadre.storeVariables" (dict "root" . "name" "migrate") | trim | nindent 6 }}
    volumeMounts: {{- include "cadre.mounts" . | nindent 6 }}
volumes: {{- include "cadre.volumes" . | nindent 2 }}
{{- end }}

{{- include "cadre.job" (dict "root" . "name" "migrate" "pod" (include "cadre.migratePod" .)) }}
