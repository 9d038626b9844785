; Installs the worker, the capture layer and Kernlathe::offload for one user. It needs no administrator.
Target amd64-unicode
Name "Kernlathe ${VERSION}"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\Kernlathe"
RequestExecutionLevel user
SetCompressor /SOLID lzma

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Kernlathe"

Page directory
Page instfiles
UninstPage uninstConfirm
UninstPage instfiles

Section
    SetOutPath "$INSTDIR"
    File /r "${STAGE}/*"
    WriteUninstaller "$INSTDIR\uninstall.exe"
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "Kernlathe worker and library"
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
SectionEnd

; The user may have chosen a folder that holds other things, so only what is named for Kernlathe goes.
Section Uninstall
    Delete "$INSTDIR\bin\*kernlathe-*"
    Delete "$INSTDIR\lib\*kernlathe-*"
    RMDir /r "$INSTDIR\include\kernlathe"
    RMDir /r "$INSTDIR\lib\cmake\Kernlathe"
    RMDir /r "$INSTDIR\share\doc\libkernlathe-dev"
    Delete "$INSTDIR\copyright.txt"
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR\bin"
    RMDir "$INSTDIR\include"
    RMDir "$INSTDIR\lib\cmake"
    RMDir "$INSTDIR\lib"
    RMDir "$INSTDIR\share\doc"
    RMDir "$INSTDIR\share"
    RMDir "$INSTDIR"
    DeleteRegKey HKCU "${UNINSTALL_KEY}"
SectionEnd
