#include "tests/support/Support.h"

using namespace kernlathe;
using namespace kernlathe::test;

/// The scripts of the self-extracting installer, around a few stand-in files. packaging/proof tries the real one.
class InstallerTest : public QObject {
    Q_OBJECT

    /// `pack VERSION` makes an installer whose two examples have that text. Returns all that the script printed.
    static std::string shell(const Folder& folder, const QString& script)
    {
        const QString pack = R"sh(
            pack() {
                rm -rf root && mkdir -p root/{bin,share/{applications,kernlathe/{installed,kernels/a}}}
                printf '#!/bin/sh\n' >root/bin/kernlathe-cli && chmod +x root/bin/kernlathe-cli
                echo "$1" | tee root/share/kernlathe/kernels/a/{edited,other}.cl >root/share/applications/id.desktop
                cp "$SCRIPTS/uninstall" root && touch root/share/kernlathe/installed/files
                (cd root && find . -type f -printf '%P\n') >files && cp files root/share/kernlathe/installed
                sed "s/@MACHINE@/$(uname -m)/; s/@ID@/id/; s/@PAYLOAD_LINE@/$(($(wc -l <"$SCRIPTS/header.sh") + 1))/" \
                    "$SCRIPTS/header.sh" >installer
                tar -cz -C root . >>installer
            }
            export HOME=$PWD/home
            examples=prefix/share/kernlathe/kernels/a
        )sh";
        const Finished finished = finish(*startProgram("bash", {"-ec", pack + script}, folder,
                                                       {"SCRIPTS=" KERNLATHE_SOURCE_DIR "/packaging/installer"}));
        return (finished.code == 0 ? "" : "failed: ") + finished.errors + finished.out;
    }

private Q_SLOTS:
    void anEditedExampleOutlivesAReinstallAndRemoval()
    {
        const Folder folder;
        const QString install = "sh installer --prefix prefix --no-links >/dev/null\n";
        const QString list = "cd $examples; grep -H . *";
        QCOMPARE(shell(folder, "pack one\n" + install + "pack two\n" + install + list),
                 "edited.cl:two\nother.cl:two\n");

        std::string said = shell(folder, "echo mine >$examples/edited.cl; pack three\n" + install + list);
        VERIFY_HAS(said, "kernels/a/edited.cl.edited-1'");
        QVERIFY2(said.ends_with("\nedited.cl:three\nedited.cl.edited-1:mine\nother.cl:three\n"), said.c_str());

        // Release 0.1.0 kept no checksums.
        said = shell(folder, "echo again >$examples/edited.cl; rm prefix/share/kernlathe/installed/examples\n" +
                                 install + "echo last >$examples/other.cl; sh prefix/uninstall\n" + list);
        QVERIFY2(said.ends_with("\nedited.cl.edited-1:mine\nedited.cl.edited-2:again\nother.cl.edited-1:last\n"),
                 said.c_str());
    }

    void aRelativeXdgFolderIsIgnoredByTheInstaller()
    {
        const Folder folder;
        QCOMPARE(shell(folder, "pack one; XDG_DATA_HOME=data sh installer --prefix prefix >/dev/null\n"
                               "test ! -e data; ls home/.local/share/applications/*.desktop"),
                 "home/.local/share/applications/id.desktop\n");
    }
};

static const Suite installerSuite = Suite::of<InstallerTest>();
#include "InstallerTest.moc"
