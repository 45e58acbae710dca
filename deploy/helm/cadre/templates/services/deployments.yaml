{{- range $name, $service := include "cadre.services" . | fromYaml }}
{{- $component := dict "root" $ "name" $name "service" $service }}
{{- $isForge := eq $name "forge" }}
{{- $image := ternary "forge" "services" $isForge }}
{{- if and $isForge $.Values.forge.gpu.enabled }}
{{- $image = "forge-cuda" }}
{{- with $.Values.forge.gpu }}
{{- $_ := mergeOverwrite $service (dict
  "runtimeClassName" .runtimeClassName
  "nodeSelector" .nodeSelector
  "tolerations" (concat $service.tolerations .tolerations)
  "resources" (dict "limits" (dict .resource .count))) }}
{{- end }}
{{- end }}
{{- $image = include "cadre.image" (dict "root" $ "name" $image) }}
{{- $tls := ternary $.Values.api.tlsSecret "" (eq $name "gateway") }}
{{- $scheme := ternary "HTTP" "HTTPS" (not $tls) }}
{{- $gitFiles := include "cadre.gitFiles" $component }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "cadre.metadata" $component | nindent 2 }}
spec:
  {{- if $.Values.maintenance }}
  replicas: 0
  {{- else if not (ternary $.Values.forge.keda.enabled $service.autoscaling.enabled $isForge) }}
  replicas: {{ $service.replicas }}
  {{- end }}
  strategy:
    {{- if $isForge }}
    # The old pod goes first, since the new one may need its GPU and its volume.
    rollingUpdate: { maxSurge: 0, maxUnavailable: 1 }
    {{- else }}
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
    {{- end }}
  selector:
    matchLabels: {{- include "cadre.selector" $component | nindent 6 }}
  template:
    metadata:
      labels: {{- include "cadre.selector" $component | nindent 8 }}
      {{- with $service.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      {{- include "cadre.pod" (dict "root" $ "values" $service "token" $service.runs) | nindent 6 }}
      {{- include "cadre.spread" $component | nindent 6 }}
      serviceAccountName: {{ include "cadre.name" $component }}
      terminationGracePeriodSeconds: 40
      initContainers:
        - name: streams
          {{- include "cadre.container" (dict "root" $ "image" $image "resources" $.Values.defaults.resources) | nindent 10 }}
          args: [migrate, --check, --wait]
          env: {{- include "cadre.storeVariables" $component | trim | nindent 12 }}
          volumeMounts: {{- include "cadre.mounts" $ | nindent 12 }}
      containers:
        - name: {{ $name }}
          {{- include "cadre.container" (dict "root" $ "image" $image "resources" $service.resources) | nindent 10 }}
          args: [serve, {{ $name }}]
          env: {{- include "cadre.serviceVariables" $component | trim | nindent 12 }}
          envFrom:
            {{- range concat ($service.secrets | default list) ($service.git | default list) }}
            {{- with (get $.Values.credentials .).variables }}
            - secretRef: { name: {{ quote . }} }
            {{- end }}
            {{- end }}
          ports:
            - { name: http, containerPort: 8080 }
            {{- if eq $name "gateway" }}
            - { name: grpc, containerPort: 8081 }
            - { name: relay, containerPort: 8082 }
            {{- end }}
          startupProbe:
            httpGet: { path: /healthz, port: http, scheme: {{ $scheme }} }
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /readyz, port: http, scheme: {{ $scheme }} }
            periodSeconds: 5
            timeoutSeconds: 3
          # An outage of a store makes a service unready, and no restart would help.
          livenessProbe:
            httpGet: { path: /healthz, port: http, scheme: {{ $scheme }} }
            timeoutSeconds: 5
            failureThreshold: 6
          {{- if eq $name "gateway" }}
          # Calls keep coming until every proxy has heard that the pod is going.
          lifecycle:
            preStop:
              sleep: { seconds: 10 }
          {{- end }}
          volumeMounts:
            {{- include "cadre.mounts" $ | nindent 12 }}
            - { name: data, mountPath: /var/lib/cadre }
            {{- if $tls }}
            - { name: tls, mountPath: /etc/cadre/tls, readOnly: true }
            {{- end }}
            {{- if $gitFiles }}
            - { name: git, mountPath: /etc/cadre/git, readOnly: true }
            {{- end }}
            {{- if eq $name "projector" }}
            - { name: audit, mountPath: /etc/cadre/audit, readOnly: true }
            {{- end }}
            {{- if $isForge }}
            - { name: models, mountPath: /var/cache/cadre }
            {{- end }}
            {{- range $service.volumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        {{- include "cadre.volumes" $ | nindent 8 }}
        - name: data
          emptyDir: { sizeLimit: {{ quote $service.scratchSize }} }
        {{- with $tls }}
        - name: tls
          secret: { secretName: {{ quote . }}, defaultMode: 0440 }
        {{- end }}
        {{- with $gitFiles }}
        - name: git
          secret: { secretName: {{ quote . }}, defaultMode: 0440 }
        {{- end }}
        {{- if eq $name "projector" }}
        - name: audit
          secret:
            secretName: {{ include "cadre.secret" (dict "root" $ "name" "audit") | quote }}
            items: [{ key: key.pem, path: key.pem, mode: 0440 }]
        {{- end }}
        {{- if $isForge }}
        - name: models
          {{- if $.Values.forge.cache.enabled }}
          persistentVolumeClaim:
            claimName: {{ $.Values.forge.cache.existingClaim | default (print (include "cadre.fullname" $) "-models") | quote }}
          {{- else }}
          emptyDir: { sizeLimit: {{ quote $.Values.forge.cache.size }} }
          {{- end }}
        {{- end }}
        {{- range $service.volumes }}
        - {{ toJson . }}
        {{- end }}
{{- end }}
